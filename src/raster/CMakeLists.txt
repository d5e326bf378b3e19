scanlight_module(raster USES sl_lod)
