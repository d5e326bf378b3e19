scanlight_module(light USES sl_surface)
