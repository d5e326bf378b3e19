scanlight_module(pipeline USES sl_splat sl_stream)
