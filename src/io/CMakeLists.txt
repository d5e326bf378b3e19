foreach(folder common image points splats meshes ply formats)
  add_subdirectory(${folder})
endforeach()
