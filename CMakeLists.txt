cmake_minimum_required(VERSION 3.25)
project(uniqbench VERSION 0.1.0 LANGUAGES CXX)

option(UNIQ_HARNESS "Build the uniqbench program" ${PROJECT_IS_TOP_LEVEL})
option(UNIQ_TESTS "Build the tests" OFF)
option(UNIQ_WERROR "Treat warnings as errors" OFF)
set(UNIQ_CUDA AUTO CACHE STRING "Build the CUDA backends: AUTO (if nvcc is found), ON or OFF")
set(UNIQ_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(algorithms)
if(UNIQ_HARNESS OR UNIQ_TESTS)
  add_subdirectory(harness)
endif()

if(UNIQ_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
  add_subdirectory(algorithms/tests)
  add_subdirectory(harness/tests)
endif()
