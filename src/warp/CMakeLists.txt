scanlight_module(warp USES sl_splat)
