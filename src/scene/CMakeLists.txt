scanlight_module(scene USES sl_format sl_sensor sl_exec)
