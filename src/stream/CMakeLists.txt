scanlight_module(stream USES sl_format)
