scanlight_module(sensor USES sl_math)
