#include "meshops/triangle_tree.h"

#include <tbb/parallel_for.h>

#include "meshops/order.h"

namespace scanlight::meshops {
namespace {

constexpr std::size_t kWidth = TreeData::kWidth;

}  // namespace

TriangleTree::TriangleTree(std::span<const Vec3d> positions_m, std::span<const Face> faces, VectorTarget target)
    : target_(target) {
  Box3d bounds_m;
  for (const Face& face : faces) {
    for (const Index vertex : face.vertices) bounds_m.extend(positions_m[vertex]);
  }
  centre_m_ = bounds_m.centre();
  rounding_m_ = length(bounds_m.size()) * 0x1p-23;
  const auto corner_m = [&](Index face, int i) {
    return cast<float>(positions_m[faces[face].vertices[i]] - centre_m_);
  };
  std::vector<Placed> items(faces.size());
  for (Index i = 0; i < faces.size(); ++i) items[i] = {to_array(corner_m(i, 0) + corner_m(i, 1) + corner_m(i, 2)), i};
  order_in_space(items, kWidth);

  data_.leaves.resize(ceil_div(items.size(), kWidth));
  data_.leaf_of_face.resize(items.size());
  std::vector<Box<float>> boxes(data_.leaves.size());
  tbb::parallel_for(std::size_t{0}, boxes.size(), [&](std::size_t i) {
    TreeData::Leaf& leaf = data_.leaves[i];
    for (std::size_t slot = 0; slot < kWidth; ++slot) {
      const Index face = items[min(i * kWidth + slot, items.size() - 1)].index;
      leaf.faces[slot] = face;
      data_.leaf_of_face[face] = i;
      leaf.parts[slot] = faces[face].part;
      for (int k = 0; k < 3; ++k)
        TreeData::put(leaf.corners[k], slot, corner_m(face, k)), boxes[i].extend(corner_m(face, k));
    }
  });
  do {
    std::vector<TreeData::Node>& level = data_.levels.emplace_back(ceil_div(boxes.size(), kWidth));
    std::vector<Box<float>> above(level.size());
    boxes.resize(level.size() * kWidth);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      TreeData::put(level[i / kWidth].low, i % kWidth, boxes[i].low);
      TreeData::put(level[i / kWidth].high, i % kWidth, boxes[i].high);
      above[i / kWidth].extend(boxes[i]);
    }
    boxes = std::move(above);
  } while (boxes.size() > 1);
}

void TriangleTree::set_part(Index face, Index part) {
  TreeData::Leaf& leaf = data_.leaves[data_.leaf_of_face[face]];
  for (std::size_t slot = 0; slot < kWidth; ++slot)
    leaf.parts[slot] = leaf.faces[slot] == face ? part : leaf.parts[slot];
}

}  // namespace scanlight::meshops
