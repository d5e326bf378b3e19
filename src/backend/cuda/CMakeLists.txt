if(SCANLIGHT_CUDA)
  # The static runtime finds the driver when first asked, so the same binary runs where there is none.
  scanlight_module(cuda USES sl_pipeline CUDA::cudart_static)
  target_compile_definitions(sl_cuda PUBLIC SL_WITH_CUDA)
else()
  add_library(sl_cuda INTERFACE)
endif()
