add_executable(startup_bench EXCLUDE_FROM_ALL startup.c)
target_include_directories(startup_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(startup_bench PRIVATE _GNU_SOURCE)
target_link_libraries(startup_bench PRIVATE frit_static)
set_target_properties(startup_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_custom_target(
  bench_startup
  COMMAND ${CMAKE_COMMAND} -E rm -rf cache
  COMMAND ${CMAKE_COMMAND} -E env FRIT_CACHE_DIR=cache $<TARGET_FILE:startup_bench>
  USES_TERMINAL)
add_dependencies(bench_startup startup_bench)
add_dependencies(bench bench_startup)
