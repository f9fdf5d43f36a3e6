# The tables in tuning/ become strings in the library.
file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tuning/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
set(strings "")
foreach(table ${tables})
  file(READ ${table} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND strings "    \"${bytes}\",\n")
endforeach()
set(shipped ${CMAKE_CURRENT_BINARY_DIR}/shipped_tables.c)
file(CONFIGURE OUTPUT ${shipped} @ONLY
     CONTENT "const char *const friti_shipped_tables[] = {\n@strings@    0};\n")

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(frit_objects PRIVATE ${sources} ${shipped})
