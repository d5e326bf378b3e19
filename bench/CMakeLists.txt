add_executable(scanlight-bench entry.cpp main.cpp scenes.cpp)
target_link_libraries(scanlight-bench PRIVATE sl_api test_support nlohmann_json::nlohmann_json CLI11::CLI11)
scanlight_use_shared_headers(scanlight-bench)

add_executable(scanlight-bench-lidar entry.cpp lidar.cpp scenes.cpp)
target_link_libraries(scanlight-bench-lidar PRIVATE sl_api test_support nlohmann_json::nlohmann_json embree)
scanlight_use_shared_headers(scanlight-bench-lidar)

add_executable(scanlight-bench-bleed entry.cpp bleed.cpp scenes.cpp)
target_link_libraries(scanlight-bench-bleed PRIVATE test_rooms nlohmann_json::nlohmann_json)
scanlight_use_shared_headers(scanlight-bench-bleed)

# Apart, so that the bundle need not hold Embree.
add_executable(scanlight-bench-reduce entry.cpp reduce.cpp)
target_link_libraries(scanlight-bench-reduce PRIVATE sl_meshops sl_io_formats mesh_oracle)
scanlight_use_shared_headers(scanlight-bench-reduce)

add_executable(scanlight-bench-occlusion entry.cpp occlusion.cpp)
target_link_libraries(scanlight-bench-occlusion PRIVATE sl_api test_support nlohmann_json::nlohmann_json)
scanlight_use_shared_headers(scanlight-bench-occlusion)
