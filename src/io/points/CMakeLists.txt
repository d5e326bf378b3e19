scanlight_module(io_points USES sl_io_common)
