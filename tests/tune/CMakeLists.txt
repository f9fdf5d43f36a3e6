add_executable(own_function own_function.c)
target_link_libraries(own_function PRIVATE frit::frit)
frit_embed_source(own_function fickle_source fickle.h)

add_executable(tuner_samples samples.c)
target_include_directories(tuner_samples PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tuner_samples PRIVATE _GNU_SOURCE)
target_link_libraries(tuner_samples PRIVATE frit::frit_static)
