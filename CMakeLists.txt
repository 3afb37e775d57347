cmake_minimum_required(VERSION 3.25)
project(kiln VERSION 0.1.0 LANGUAGES C CXX)

option(KILN_TESTS "Build the tests and benchmarks" ON)
option(KILN_WERROR "Treat warnings as errors" OFF)
option(KILN_CUDA "Compile the kernels with nvcc when it is present" ON)
option(KILN_FUZZ "Build for libFuzzer, with clang's sanitizers: see scripts/fuzz" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/cuda.cmake)
include(cmake/examples.cmake)
include(cmake/fuzz.cmake)
include(cmake/layers.cmake)

foreach(layer core cook fracture simulate io render controller selftest api cli)
  add_subdirectory(${layer})
endforeach()

include(cmake/install.cmake)

if(KILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
