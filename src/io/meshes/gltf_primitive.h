#pragma once

#include "io/meshes/gltf_draco.h"

namespace scanlight::io::gltf {

Mode mode_of(const Field& primitive);

/// How many points, line segments or triangles a primitive declares. No data is read.
std::uint64_t declared_count(const Field& primitive);

/// The vertices of one primitive, decompressed, with its morph targets applied.
class Primitive {
 public:
  Primitive(Document& document, Field primitive, Field morph_weights);

  const Field& field() const { return field_; }
  Mode mode() const { return draco_.indices.empty() ? mode_of(field_) : Mode::triangles; }
  bool has(const std::string& attribute) const { return static_cast<bool>(field_["attributes"][attribute]); }

  /// How long the list of vertices is that the mode turns into points or triangles.
  std::size_t index_count() const;
  /// A part of that list. Each entry is a vertex that exists.
  std::vector<std::uint32_t> indices(std::size_t first, std::size_t count) const;

  /// Empty if the primitive lacks the attribute. See Accessor::read for `least_width`.
  template <class T, std::size_t N>
  std::vector<std::array<T, N>> read(const std::string& attribute, Selection vertices, std::size_t least_width = N) {
    return in_groups<T, N>(read_numbers(attribute, vertices, N, least_width));
  }

 private:
  const Accessor& accessor(const std::string& attribute);
  std::vector<double> read_numbers(const std::string& attribute, Selection vertices, std::size_t width,
                                   std::size_t least_width);

  Document& document_;
  Field field_;
  Field morph_weights_;
  DracoGeometry draco_;
  std::map<std::string, Accessor> accessors_;
  std::optional<Accessor> indices_;
  std::size_t vertex_count_ = 0;
};

}  // namespace scanlight::io::gltf
