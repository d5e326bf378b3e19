scanlight_module(surface USES sl_raster)
