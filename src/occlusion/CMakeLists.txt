scanlight_module(occlusion USES sl_format sl_sensor sl_exec zstd::libzstd_shared TEST_USES test_support)
