scanlight_module(lod USES sl_scene sl_stream)
