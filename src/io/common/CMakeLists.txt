scanlight_module(io_common USES sl_base sl_math)
