scanlight_module(trace USES sl_surface hwy::hwy_contrib)
