// What a glTF file holds besides the Model that is drawn, so that a copy with other triangles can keep it.
#pragma once

#include <optional>

#include "io/common/model.h"

namespace scanlight::io {

/// The joints that move a vertex, by their places in its skin. The weights add up to 1; an unused entry is zeros.
struct Influence {
  std::array<std::uint16_t, 4> joints{};
  Float4 weights{1, 0, 0, 0};
};

/// Sums weights by joint.
class InfluenceSum {
 public:
  void add(std::uint16_t joint, double weight);
  /// The four largest.
  Influence result();

 private:
  std::vector<std::pair<double, std::uint16_t>> weights_;
};

struct Accessories {
  /// The keys of one of a node's translation, rotation and scale.
  struct Channel {
    std::size_t animation = 0;
    std::string path, interpolation;
    std::vector<float> times_s, values;
  };
  struct Skin {
    std::vector<int> joints;  ///< Nodes of the model.
    std::vector<Affine3d> joint_from_bound;
    std::vector<Affine3d> posed_from_bound;  ///< The model's meshes are in the pose that these give.
  };
  struct Node {
    /// As JSON, or empty. A node that is animated has its translation, rotation and scale as `parts`, since its matrix
    /// may not tell them.
    std::string camera, extras, parts;
    std::optional<Skin> skin;
    std::vector<Channel> channels;
  };

  std::vector<Node> nodes;              ///< For each of the model's, or empty.
  std::vector<std::string> animations;  ///< Their names.
  std::vector<std::string> left_out;    ///< What the file has besides, such as "morph targets".
};

/// For each mesh of a model, and each of its vertices if it has a skin. Empty if none has.
using Influences = std::vector<std::vector<Influence>>;

}  // namespace scanlight::io
