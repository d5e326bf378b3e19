#pragma once

#include <algorithm>
#include <span>

#include "io/meshes/glb_layout.h"
#include "io/meshes/gltf_document.h"

namespace scanlight::io::gltf {

/// Which elements of an accessor to read.
using Selection = std::span<const std::uint32_t>;

/// `count` numbers in a row, from `first`.
std::vector<std::uint32_t> sequence(std::size_t first, std::size_t count);

/// Elements of some components each, evenly spaced in a range of bytes.
struct Elements {
  Blob bytes;
  Component component = Component::float32;
  std::size_t width = 1;
  std::size_t stride = 0;
  std::size_t count = 0;
};

/// A typed array of the file. Only the part that is asked for is read.
class Accessor {
 public:
  /// `decoded` replaces the data that the accessor points at.
  Accessor(Document& document, Field accessor, std::optional<Elements> decoded = {});

  std::size_t count() const { return elements_.count; }
  std::size_t width() const { return elements_.width; }

  /// The selected elements, `width` numbers each. Narrower ones, down to `least_width`, are filled up with ones.
  std::vector<double> read(Selection selection, std::size_t width, std::size_t least_width) const;

 private:
  std::vector<double> convert(const Elements& elements, Selection selection, std::size_t width, bool normalize) const;
  void read_sparse(Document& document, const Field& sparse);

  Field field_;
  Elements elements_;  ///< Without bytes, all are zero.
  bool normalized_;
  std::vector<double> sparse_indices_;
  std::vector<double> sparse_values_;
};

/// Each N numbers in a row as one array.
template <class T, std::size_t N>
std::vector<std::array<T, N>> in_groups(const std::vector<double>& numbers) {
  std::vector<std::array<T, N>> groups(numbers.size() / N);
  for (std::size_t i = 0; i < groups.size(); ++i) std::copy_n(&numbers[i * N], N, groups[i].begin());
  return groups;
}

}  // namespace scanlight::io::gltf
