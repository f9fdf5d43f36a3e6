# The operators. BLAS, LAPACK, FFTW and NVIDIA's libraries are opened at run time, never linked.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(frit_op_objects OBJECT ${sources})
target_include_directories(frit_op_objects PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(frit_op_objects PRIVATE _GNU_SOURCE)
target_link_libraries(frit_op_objects PUBLIC frit_device Threads::Threads ${CMAKE_DL_LIBS})

frit_embed_source(frit_op_objects arguments_source kernels/arguments.h)
foreach(name prelude elements band tiles project kronecker hadamard)
  frit_embed_source(frit_op_objects ${name}_source kernels/${name}.inc)
endforeach()

add_library(frit_op SHARED $<TARGET_OBJECTS:frit_op_objects>)
add_library(frit::op ALIAS frit_op)
target_link_libraries(frit_op PUBLIC frit_shared PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(frit_op PROPERTIES EXPORT_NAME op VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
