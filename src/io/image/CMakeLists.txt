scanlight_module(io_image USES sl_io_common)
