scanlight_module(pipeline USES sl_warp sl_stream sl_trace sl_bleed)
