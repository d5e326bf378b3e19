#include "api/skin_weights.h"

#include <tbb/parallel_for.h>

#include "meshops/triangle.h"
#include "meshops/triangle_tree.h"

namespace scanlight {
namespace {

using meshops::Index;

/// Multiples of the golden ratio keep joints with near numbers far apart.
float mark_of(const io::Influence& influence) {
  double mark = 0;
  for (int i = 0; i < 4; ++i) mark += influence.weights[i] * std::fmod(influence.joints[i] * std::numbers::phi, 1.0);
  return static_cast<float>(mark);
}

std::vector<io::Influence> transfer(const Mesh& original, std::span<const io::Influence> influences,
                                    const Mesh& reduced, bool marked) {
  constexpr float kAlike = 0.04F;
  meshops::Surface surface;
  for (const Double3& position : original.positions) surface.positions_m.push_back(to_vec(position));
  for (const auto& triangle : original.triangles) surface.faces.push_back({triangle});
  const meshops::TriangleTree tree(surface.positions_m, surface.faces);
  std::vector<Vec3d> inside(reduced.positions.size());  // A point in one of each vertex's own triangles.
  for (const auto& [a, b, c] : reduced.triangles)
    inside[a] = inside[b] = inside[c] =
        (to_vec(reduced.positions[a]) + to_vec(reduced.positions[b]) + to_vec(reduced.positions[c])) / 3;

  std::vector<io::Influence> result(reduced.positions.size());
  tbb::parallel_for(std::size_t{0}, result.size(), [&](std::size_t vertex) {
    const Vec3d point = to_vec(reduced.positions[vertex]);
    // Where two pieces touch, the nearest face may be the other's. The mark tells, and the search moves inwards.
    float least = kInfinity;
    for (const double inwards : {0.0, 0.05, 0.3, 1.0}) {
      const Index found = tree.nearest(fma(inside[vertex] - point, inwards, point), meshops::kNone, kInfinity);
      if (found == meshops::kNone) break;
      const meshops::Face& face = surface.faces[found];
      const meshops::Triangle triangle(surface.corners(face));
      const Vec3d shares = triangle.has_plane() ? triangle.weights(point - triangle.offset(point)) : Vec3d{1, 0, 0};
      io::InfluenceSum sum;
      for (int i = 0; i < 12; ++i) {
        const io::Influence& corner = influences[face.vertices[i / 4]];
        sum.add(corner.joints[i % 4], shares[i / 4] * corner.weights[i % 4]);
      }
      const io::Influence own = sum.result();
      const float unlike = marked ? abs(mark_of(own) - reduced.colors[vertex][3]) : 0;
      if (unlike < least - kAlike) least = unlike, result[vertex] = own;
      if (least <= kAlike) break;
    }
  });
  return result;
}

}  // namespace

SkinWeights::SkinWeights(io::Model& model, io::Influences influences)
    : model_(model), influences_(std::move(influences)), marks_(influences_.size()) {
  for (std::size_t i = 0; i < influences_.size(); ++i) {
    std::vector<Float4>& colors = model.meshes[i].colors;
    if (influences_[i].empty() || std::ranges::any_of(colors, [](const Float4& color) { return color[3] != 1; }))
      continue;
    marks_[i] = colors.empty() ? Mark::in_added_colors : Mark::in_own_colors;
    colors.resize(influences_[i].size());
    for (std::size_t vertex = 0; vertex < colors.size(); ++vertex) colors[vertex][3] = mark_of(influences_[i][vertex]);
  }
}

io::Influences SkinWeights::transfer_to(io::Model& reduced) const {
  io::Influences all(influences_.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    Mesh& mesh = reduced.meshes[i];
    if (influences_[i].empty() || mesh.triangles.empty()) continue;
    all[i] = transfer(model_.meshes[i], influences_[i], mesh, marks_[i] != Mark::none);
    if (marks_[i] == Mark::in_added_colors) mesh.colors.clear();
    for (Float4& color : marks_[i] == Mark::none ? std::span<Float4>() : mesh.colors) color[3] = 1;
  }
  return all;
}

}  // namespace scanlight
