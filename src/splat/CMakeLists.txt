scanlight_module(splat USES sl_light)
