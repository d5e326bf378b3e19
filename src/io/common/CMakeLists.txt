find_package(FastFloat CONFIG REQUIRED GLOBAL)
scanlight_module(io_common USES sl_base sl_math FastFloat::fast_float)
