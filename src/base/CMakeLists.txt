scanlight_module(base USES fmt::fmt TBB::tbb hwy::hwy)
