# The GPU benchmark. It is C, but for its own kernels and CUB's, which nvcc compiles.
find_package(CUDAToolkit QUIET)
if(NOT (CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cublas AND TARGET CUDA::cusolver))
  return()
endif()
set(FRIT_BENCH_ARCH native CACHE STRING "nvcc's -arch for the GPU benchmark's own kernels")

file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB headers CONFIGURE_DEPENDS *.h)
file(GLOB kernels RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cu)
foreach(kernel ${kernels})
  add_custom_command(
    OUTPUT ${kernel}.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=${FRIT_BENCH_ARCH} -Xcompiler -fPIC
            -I${PROJECT_SOURCE_DIR}/include -c ${CMAKE_CURRENT_SOURCE_DIR}/${kernel} -o ${kernel}.o
    DEPENDS ${kernel} ${headers})
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${kernel}.o)
endforeach()

add_executable(gpu_bench EXCLUDE_FROM_ALL ${sources})
target_include_directories(gpu_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(gpu_bench PRIVATE _GNU_SOURCE)
target_link_libraries(gpu_bench PRIVATE frit_static CUDA::cudart CUDA::cublas CUDA::cusolver stdc++)
set_target_properties(gpu_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_custom_target(bench_gpu COMMAND gpu_bench --if-gpu -o ${PROJECT_BINARY_DIR}/bench/gpu.csv
                  USES_TERMINAL)
add_dependencies(bench bench_gpu)
