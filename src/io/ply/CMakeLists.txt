scanlight_module(io_ply USES sl_io_common)
