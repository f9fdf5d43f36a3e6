# `make bench` runs every benchmark that this machine can build. Each folder adds itself to it.
add_custom_target(bench)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
