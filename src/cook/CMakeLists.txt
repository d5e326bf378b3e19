scanlight_module(cook USES sl_format sl_meshops TEST_USES mesh_oracle)
scanlight_vector_sources(sl_cook SOURCES vector/fit_discs.cpp USES sl_format hwy::hwy_contrib)
