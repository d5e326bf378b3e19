// Steps that several mesh formats share.
#pragma once

#include <vector>

#include "io/common/polygon.h"
#include "io/common/reader.h"

namespace scanlight::io {

inline Float3 to_floats(const Vec3d& v) { return to_array(cast<float>(v)); }
inline Vec3d to_doubles(const Float3& v) { return cast<double>(to_vec(v)); }

inline bool has_direction(const Vec3d& v) { return is_finite(v) && length(v) > 1e-20; }

template <std::size_t N>
std::array<float, N> clamp_to_unit(std::array<float, N> values) {
  for (float& value : values) value = clamp(value, 0, 1);
  return values;
}

/// Perpendicular to the triangle's front, and twice as long as its area is large.
Vec3d area_normal(const Double3& a, const Double3& b, const Double3& c);

/// Gives every normal unit length. One that has no direction takes that of the triangles around it.
void repair_normals(Mesh& mesh);

/// In another frame, and still counter-clockwise if that mirrors.
Mesh transformed(Mesh mesh, const Affine3d& new_from_old);

/// For each node, the product of the transforms from the root down to it.
std::vector<Affine3d> world_from_nodes(const Model& model);

/// Triangulates one polygon after another without allocating for each.
class PolygonSplitter {
 public:
  /// Triangles of indices into `outline`, valid until the next call.
  const std::vector<Triangle>& split(std::span<const Double3> outline);

 private:
  std::vector<std::uint32_t> corners_;
  std::vector<Triangle> triangles_;
};

/// Numbers the distinct values among records of `record_bytes` each, in order of first appearance.
std::vector<std::uint32_t> number_distinct(std::span<const std::byte> records, std::size_t record_bytes);

/// Joins equal corners, of which each three in a row are a triangle. Returns the distinct ones.
template <class Corner>
std::vector<Corner> weld(const std::vector<Corner>& corners, std::vector<Triangle>& triangles) {
  const std::vector<std::uint32_t> numbers = number_distinct(std::as_bytes(std::span(corners)), sizeof(Corner));
  std::vector<Corner> distinct;
  triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (numbers[i] == distinct.size()) distinct.push_back(corners[i]);
    triangles[i / 3][i % 3] = numbers[i];
  }
  return distinct;
}

/// Facts that state the caller's length unit if there is one, else the file's.
FileFacts facts_with_unit(const ReadOptions& options, double file_metres_per_unit = 1);

/// Hands over a model that is in the file's units, in metres. Fails if it has no triangles.
void deliver(Model model, const InputFile& file, FileFacts& facts, Sink& sink);

}  // namespace scanlight::io
