# Lowest layer first; tools/check_layers.py holds includes to the same order.
foreach(folder base math exec format sensor occlusion scene stream lod raster surface trace light splat bleed warp pipeline backend/cpu backend/cuda
               io meshops cook api server)
  add_subdirectory(${folder})
endforeach()
if(SCANLIGHT_DEVELOPER)
  add_subdirectory(backend/checked)
endif()
