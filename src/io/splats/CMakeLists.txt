find_package(libzip CONFIG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
find_package(zstd CONFIG REQUIRED GLOBAL)
scanlight_module(io_splats USES sl_io_image libzip::zip nlohmann_json::nlohmann_json
                                ZLIB::ZLIB zstd::libzstd_shared)
