find_package(zstd CONFIG REQUIRED GLOBAL)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
scanlight_module(format USES sl_math nlohmann_json::nlohmann_json zstd::libzstd_shared)
target_include_directories(sl_format SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
# -O3 vectorizes the byte shuffles.
set_source_files_properties(page_codec.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
