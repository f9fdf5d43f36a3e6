foreach(bits 32 64)
  add_executable(cpu_serial_f${bits} serial.c)
  target_include_directories(cpu_serial_f${bits} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(cpu_serial_f${bits} PRIVATE frit::device)
  target_compile_definitions(cpu_serial_f${bits} PRIVATE BITS=${bits} _GNU_SOURCE FRITI_SERIAL
                             FRITI_KEEP_CALLS FRITI_NO_CONTRACT)
  target_compile_options(cpu_serial_f${bits} PRIVATE -O1 -march=native -ffp-contract=off)
endforeach()
