scanlight_module(io_meshes USES sl_io_common)
