// What the mesh tools start from.
#pragma once

#include "io/meshes/accessories.h"
#include "scanlight/mesh_tools.h"
#include "scene/world.h"

namespace scanlight {

struct MeshSource {
  io::Model model;  ///< Without the nodes that are left out.
  Axis up = Axis::z;
  std::vector<std::string> notes;
  io::Accessories accessories;
  io::Influences influences;
};

/// A mesh file as it is; any other input by way of a scene.
MeshSource read_mesh_source(const std::filesystem::path& input, LoadSettings settings, const Resources& resources,
                            const Progress& progress);
/// Fails unless the objects are meshes, with some triangles.
MeshSource mesh_source_of(const Scene& scene);

/// The objects that are not empty, in the world.
std::vector<Instance> instances_of(const Scene& scene);

/// A sphere around the placed triangles, about the centre of their box.
struct Extent3d {
  Vec3d centre_m;
  double diameter_m = 0;
};
Extent3d extent_of(const io::Model& model);

/// Whole pixels.
int screen_size_of(double diameter_m, double pixel_m);
int texture_size_for(int screen_size);

}  // namespace scanlight
