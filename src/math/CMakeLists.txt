scanlight_module(math USES sl_base)
