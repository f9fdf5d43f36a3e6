cmake_minimum_required(VERSION 3.18)
project(consumer C CXX)
find_package(frit 0.1 REQUIRED)

foreach(target frit frit_static)
  add_executable(with_${target} batch.c)
  target_link_libraries(with_${target} PRIVATE frit::${target})
endforeach()

foreach(target device emulator)
  add_executable(with_${target} device.c)
  target_link_libraries(with_${target} PRIVATE frit::${target})
endforeach()

add_executable(with_glass glass.cpp)
target_link_libraries(with_glass PRIVATE frit::glass)
