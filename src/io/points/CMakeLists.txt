find_package(LAZPERF CONFIG REQUIRED GLOBAL)
find_package(PROJ CONFIG REQUIRED GLOBAL)
scanlight_module(io_points USES sl_io_common LAZPERF::lazperf PROJ::proj)
