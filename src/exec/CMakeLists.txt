scanlight_module(exec USES sl_math)
