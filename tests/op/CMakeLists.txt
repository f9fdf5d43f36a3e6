# The operators on the emulated GPU of tests/cuda, which runs their own kernels.
add_library(emulated_frit_op MODULE ../cuda/emulated/divert.c $<TARGET_OBJECTS:frit_op_objects>)
target_compile_definitions(emulated_frit_op PRIVATE DRIVER="$<TARGET_FILE:emulated_driver>"
                                                    NVRTC="$<TARGET_FILE:emulated_nvrtc>")
target_link_libraries(emulated_frit_op PRIVATE frit_static)
target_link_options(emulated_frit_op PRIVATE LINKER:--wrap=dlopen,--wrap=secure_getenv,-Bsymbolic)
set_target_properties(emulated_frit_op PROPERTIES OUTPUT_NAME frit_op LIBRARY_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/emulated)

add_executable(op_from_c from_c.c)
target_link_libraries(op_from_c PRIVATE frit::op)
