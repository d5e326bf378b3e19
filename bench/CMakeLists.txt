add_executable(scanlight-bench main.cpp scenes.cpp)
target_link_libraries(scanlight-bench PRIVATE sl_api test_support nlohmann_json::nlohmann_json CLI11::CLI11)
scanlight_use_shared_headers(scanlight-bench)

add_executable(scanlight-bench-lidar lidar.cpp scenes.cpp)
target_link_libraries(scanlight-bench-lidar PRIVATE sl_api test_support nlohmann_json::nlohmann_json embree)
scanlight_use_shared_headers(scanlight-bench-lidar)
