find_package(meshoptimizer CONFIG REQUIRED GLOBAL)
scanlight_module(meshops USES sl_base sl_math meshoptimizer::meshoptimizer hwy::hwy_contrib TEST_USES mesh_oracle)
scanlight_vector_sources(sl_meshops SOURCES vector/farthest_corner.cpp vector/tree_search.cpp USES sl_math)
