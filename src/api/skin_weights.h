// Skin weights through a reduction, which knows nothing of them.
//
// A number that varies with a vertex's joints goes along as its alpha. Reduction holds changes of colour to its limit,
// so the edge loops of an elbow stay. Afterwards each vertex takes the weights of the nearest point of the original.
#pragma once

#include "io/meshes/accessories.h"

namespace scanlight {

class SkinWeights {
 public:
  /// Marks the model's meshes. It must outlive this.
  SkinWeights(io::Model& model, io::Influences influences);

  /// Takes the marks off a reduction of the model, and gives its weights.
  io::Influences transfer_to(io::Model& reduced) const;

 private:
  enum class Mark { none, in_own_colors, in_added_colors };

  const io::Model& model_;
  io::Influences influences_;
  std::vector<Mark> marks_;
};

}  // namespace scanlight
