scanlight_module(io_splats USES sl_io_common)
