# Each C file is a program. `make examples` runs them all from the top of the checkout.
add_custom_target(run_examples)
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE frit::frit frit_npy)
  add_dependencies(run_examples ${name})
  add_custom_command(TARGET run_examples POST_BUILD COMMAND ${name}
                     WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
frit_embed_source(own_operation damped_step_source damped_step.h)
