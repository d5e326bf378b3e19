scanlight_module(bleed USES sl_light sl_trace)
