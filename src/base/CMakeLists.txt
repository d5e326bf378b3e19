find_package(fmt CONFIG REQUIRED GLOBAL)
find_package(TBB CONFIG REQUIRED GLOBAL)
scanlight_module(base USES fmt::fmt TBB::tbb hwy::hwy)
