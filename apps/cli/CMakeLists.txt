find_package(CLI11 CONFIG REQUIRED GLOBAL)
find_package(indicators CONFIG REQUIRED)

add_executable(scanlight-cli main.cpp bake_command.cpp commands.cpp mesh_commands.cpp render_command.cpp sensor_commands.cpp
               terminal.cpp view_command.cpp)
set_target_properties(scanlight-cli PROPERTIES OUTPUT_NAME scanlight INSTALL_RPATH "$ORIGIN/../lib;${CMAKE_BUILD_RPATH}")
target_compile_definitions(scanlight-cli PRIVATE SCANLIGHT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON) # CLI11 is slow to optimize.
target_link_libraries(scanlight-cli PRIVATE scanlight CLI11::CLI11 fmt::fmt indicators::indicators nlohmann_json::nlohmann_json)
install(TARGETS scanlight-cli)
scanlight_use_shared_headers(scanlight-cli)
