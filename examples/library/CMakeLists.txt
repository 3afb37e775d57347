cmake_minimum_required(VERSION 3.25)
project(kiln_examples LANGUAGES CXX)

if(NOT TARGET kiln::kiln)
  find_package(kiln 0.1 REQUIRED)
endif()

foreach(name pipe barrel pulley one_way rust)
  add_library(${name} MODULE ${name}.cpp)
  target_link_libraries(${name} PRIVATE kiln::plugin)
  set_target_properties(${name} PROPERTIES PREFIX "")
endforeach()

foreach(name batch immediate)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE kiln::kiln)
endforeach()
