find_package(assimp CONFIG REQUIRED GLOBAL)
find_package(draco CONFIG REQUIRED GLOBAL)
find_package(meshoptimizer CONFIG REQUIRED GLOBAL)
scanlight_module(io_meshes USES sl_io_image sl_io_splats assimp::assimp draco::draco meshoptimizer::meshoptimizer
                                nlohmann_json::nlohmann_json)
