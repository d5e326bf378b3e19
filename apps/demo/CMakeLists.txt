add_executable(scanlight-demo main.cpp buildings.cpp trees.cpp vehicles.cpp)
target_link_libraries(scanlight-demo PRIVATE scanlight fmt::fmt)
scanlight_use_shared_headers(scanlight-demo)
