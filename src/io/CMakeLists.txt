foreach(folder common image points splats meshes ply formats sensors)
  add_subdirectory(${folder})
endforeach()
