cmake_minimum_required(VERSION 3.18)
project(frit VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wall> $<$<COMPILE_LANGUAGE:C>:-Wextra>
                    $<$<COMPILE_LANGUAGE:C>:-Wno-missing-field-initializers>)
find_package(Threads REQUIRED)

# The device library: headers only.
add_library(frit_device INTERFACE)
target_include_directories(frit_device INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:include>)
target_link_libraries(frit_device INTERFACE m)

# The batch library. Each folder under src adds its sources to frit_objects.
add_library(frit_objects OBJECT)
target_include_directories(frit_objects PUBLIC src)
target_compile_definitions(frit_objects PUBLIC _GNU_SOURCE)
target_link_libraries(frit_objects PUBLIC frit_device Threads::Threads ${CMAKE_DL_LIBS})
foreach(folder batch ops cpu cuda tune)
  add_subdirectory(src/${folder})
endforeach()

add_subdirectory(src/emulator)

add_library(frit_shared SHARED $<TARGET_OBJECTS:frit_objects>)
add_library(frit_static STATIC $<TARGET_OBJECTS:frit_objects>)
foreach(library frit_shared frit_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME frit)
  target_link_libraries(${library} PUBLIC frit_device PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
