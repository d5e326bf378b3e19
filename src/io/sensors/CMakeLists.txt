find_package(yaml-cpp CONFIG REQUIRED GLOBAL)
scanlight_module(io_sensors USES sl_io_image sl_io_points sl_sensor yaml-cpp::yaml-cpp)
