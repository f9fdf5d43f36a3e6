add_executable(own_function own_function.c)
target_link_libraries(own_function PRIVATE frit::frit)
frit_embed_source(own_function fickle_source fickle.h)
