scanlight_module(scene USES sl_occlusion hwy::hwy_contrib)
