scanlight_module(occlusion USES sl_format sl_sensor sl_exec TEST_USES test_support)
