# It needs OpenBLAS, and times Eigen too if that and a C++ compiler are there. Eigen takes
# a minute or more to compile, so the program is not part of `all`.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(openblas QUIET IMPORTED_TARGET openblas)
  pkg_check_modules(eigen QUIET IMPORTED_TARGET eigen3)
endif()
if(NOT openblas_FOUND)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_executable(cpu_bench EXCLUDE_FROM_ALL main.c openblas.c)
target_compile_definitions(cpu_bench PRIVATE _GNU_SOURCE)
target_link_libraries(cpu_bench PRIVATE frit::frit PkgConfig::openblas)

include(CheckLanguage)
check_language(CXX)
if(eigen_FOUND AND CMAKE_CXX_COMPILER)
  enable_language(CXX)
  target_sources(cpu_bench PRIVATE eigen.cpp)
  set_source_files_properties(eigen.cpp latency.cpp PROPERTIES COMPILE_OPTIONS "-std=c++17;-march=native")
  target_compile_definitions(cpu_bench PRIVATE WITH_EIGEN)
  target_link_libraries(cpu_bench PRIVATE PkgConfig::eigen)

  add_executable(cpu_latency EXCLUDE_FROM_ALL latency.cpp)
  target_link_libraries(cpu_latency PRIVATE frit::frit PkgConfig::eigen)
  add_custom_target(bench_latency COMMAND cpu_latency > ${PROJECT_BINARY_DIR}/bench/cpu_latency.csv)
  add_dependencies(bench bench_latency)
endif()

add_custom_target(bench_cpu COMMAND cpu_bench > ${PROJECT_BINARY_DIR}/bench/cpu.csv USES_TERMINAL)
add_dependencies(bench bench_cpu)
