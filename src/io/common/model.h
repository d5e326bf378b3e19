#pragma once

#include <string>
#include <vector>

#include "math/affine.h"
#include "scanlight/data.h"

namespace scanlight::io {

/// What a mesh file holds: meshes, and the tree of nodes that places them. A mesh may be placed many times.
struct Model {
  struct Node {
    std::string name;
    int parent = -1;  ///< An earlier node, or -1.
    Affine3d parent_from_node;
    std::vector<int> meshes;
    std::optional<Light> light;  ///< In the node's frame.
  };

  std::vector<Mesh> meshes;
  std::vector<Node> nodes;
};

}  // namespace scanlight::io
