scanlight_module(cpu USES sl_pipeline)
scanlight_vector_sources(sl_cpu SOURCES vector/renderer.cpp vector/surface_tiles.cpp vector/splat_tiles.cpp
                         USES sl_pipeline hwy::hwy_contrib)
