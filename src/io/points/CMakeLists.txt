find_package(E57Format CONFIG REQUIRED GLOBAL)
find_package(LAZPERF CONFIG REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
find_package(PROJ CONFIG REQUIRED GLOBAL)
find_package(zstd CONFIG REQUIRED GLOBAL)
scanlight_module(io_points
  USES sl_io_common E57Format LAZPERF::lazperf nlohmann_json::nlohmann_json PROJ::proj XercesC::XercesC zstd::libzstd)
