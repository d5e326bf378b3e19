find_package(Boost CONFIG REQUIRED COMPONENTS context)
scanlight_module(checked USES sl_pipeline Boost::context)
target_compile_definitions(sl_checked PRIVATE SL_CHECKED)
