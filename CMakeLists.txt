cmake_minimum_required(VERSION 3.26)
project(scanlight VERSION 0.1.0 LANGUAGES C CXX)

option(SCANLIGHT_CUDA "Compile the CUDA back end if a CUDA compiler is found" ON)
option(SCANLIGHT_PYTHON "Build the Python module" ON)
option(SCANLIGHT_DEVELOPER "Build tests and benchmarks, and treat warnings as errors" OFF)
set(SCANLIGHT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Module.cmake)

add_subdirectory(src)
add_subdirectory(tests/fuzz)
