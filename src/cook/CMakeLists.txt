scanlight_module(cook USES sl_format TEST_USES test_support)
scanlight_vector_sources(sl_cook SOURCES vector/fit_discs.cpp USES sl_format hwy::hwy_contrib)
