#pragma once

#include "io/common/model.h"
#include "io/meshes/gltf_document.h"

namespace scanlight::io::gltf {

/// A node of the file that shows a mesh.
struct Placement {
  Field node;
  Field mesh;
  int index;                   ///< In Scene::nodes.
  std::vector<int> instances;  ///< Likewise: the node itself, or one child for each of its instances.

  Field morph_weights() const { return node["weights"] ? node["weights"] : mesh["weights"]; }
};

/// The node tree of a file's default scene, without meshes yet.
struct Scene {
  std::vector<Model::Node> nodes;
  std::vector<Affine3d> world_from_node;
  std::vector<int> node_of_file_node;  ///< -1 for a node outside the scene.
  std::vector<Placement> placements;
};

Scene read_scene(Document& document, std::vector<std::string>& notes);

/// From 16 numbers by columns.
Affine3d affine_from_matrix(const std::array<double, 16>& m);

}  // namespace scanlight::io::gltf
