# frit_embed_source(TARGET NAME FILE) lets the target's sources include NAME.h, which defines
# `static const char NAME[]` as the text of FILE: the `source` of a caller's own operation.
function(frit_embed_source target name file)
  get_filename_component(file ${file} ABSOLUTE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded)
  file(CONFIGURE OUTPUT ${folder}/${name}.h @ONLY
       CONTENT "static const char @name@[] = \"@bytes@\";\n")
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
