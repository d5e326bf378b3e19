scanlight_module(cpu USES sl_pipeline)
file(GLOB vector_sources CONFIGURE_DEPENDS vector/*.cpp)
scanlight_vector_sources(sl_cpu SOURCES ${vector_sources} USES sl_pipeline hwy::hwy_contrib)
