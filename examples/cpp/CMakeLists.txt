cmake_minimum_required(VERSION 3.26)
project(spiral LANGUAGES CXX)

find_package(scanlight REQUIRED)
add_executable(spiral spiral.cpp)
target_link_libraries(spiral PRIVATE scanlight::scanlight)
