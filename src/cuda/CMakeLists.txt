file(GLOB sources CONFIGURE_DEPENDS *.c)

# The headers that kernels include travel inside the library.
file(GLOB_RECURSE public CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/frit/*.h
                                           ${PROJECT_SOURCE_DIR}/include/frit/*.inc)
file(GLOB private CONFIGURE_DEPENDS *.inc ${PROJECT_SOURCE_DIR}/src/ops/*.inc
                                    ${PROJECT_SOURCE_DIR}/src/vendor/*.inc)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${public};${private}"
          -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${public} ${private}
  COMMENT "Embedding the device headers"
  VERBATIM)
add_custom_target(frit_embedded DEPENDS ${embedded})
add_dependencies(frit_objects frit_embedded)
set_source_files_properties(${embedded} TARGET_DIRECTORY frit_objects PROPERTIES GENERATED TRUE)

target_sources(frit_objects PRIVATE ${sources} ${embedded})
