#include "io/meshes/gltf_primitive.h"

namespace scanlight::io::gltf {

Mode mode_of(const Field& primitive) {
  const std::uint64_t mode = primitive["mode"].integer(static_cast<int>(Mode::triangles));
  if (mode > static_cast<int>(Mode::triangle_fan)) primitive["mode"].fail("is {}, which is not a mode", mode);
  return static_cast<Mode>(mode);
}

std::uint64_t declared_count(const Field& primitive) {
  const Field positions = primitive["attributes"]["POSITION"], indices = primitive["indices"];
  if (!positions) return 0;
  const std::uint64_t count = (indices ? indices : positions).follow("accessors")["count"].integer();
  switch (mode_of(primitive)) {
    case Mode::points:
    case Mode::line_loop: return count;
    case Mode::lines: return count / 2;
    case Mode::line_strip: return count < 1 ? 0 : count - 1;
    case Mode::triangles: return count / 3;
    default: return count < 2 ? 0 : count - 2;
  }
}

Primitive::Primitive(Document& document, Field primitive, Field morph_weights)
    : document_(document), field_(std::move(primitive)), morph_weights_(std::move(morph_weights)) {
  if (const Field draco = field_.extension("KHR_draco_mesh_compression")) {
    draco_ = decode_draco(document, draco);
  } else if (field_["indices"]) {
    indices_.emplace(document, field_["indices"].follow("accessors"));
  }
  vertex_count_ = accessor("POSITION").count();
}

std::size_t Primitive::index_count() const {
  if (indices_) return indices_->count();
  return draco_.indices.empty() ? vertex_count_ : draco_.indices.size();
}

std::vector<std::uint32_t> Primitive::indices(std::size_t first, std::size_t count) const {
  std::vector<std::uint32_t> list = sequence(first, count);
  if (!indices_ && draco_.indices.empty()) return list;
  const std::vector<double> stored = indices_ ? indices_->read(list, 1, 1) : std::vector<double>();
  for (std::size_t i = 0; i < count; ++i) {
    const double vertex = indices_ ? stored[i] : draco_.indices[first + i];
    if (!(vertex >= 0 && vertex < vertex_count_)) {
      field_.fail("uses vertex {} at index {}, but has {} vertices", vertex, first + i, vertex_count_);
    }
    list[i] = static_cast<std::uint32_t>(vertex);
  }
  return list;
}

const Accessor& Primitive::accessor(const std::string& attribute) {
  std::optional<Elements> decoded;
  if (const auto found = draco_.attributes.find(attribute); found != draco_.attributes.end()) decoded = found->second;
  const Field field = field_["attributes"][attribute].follow("accessors");
  return accessors_.try_emplace(attribute, document_, field, decoded).first->second;
}

std::vector<double> Primitive::read_numbers(const std::string& attribute, Selection vertices, std::size_t width,
                                            std::size_t least_width) {
  if (!has(attribute)) return {};
  std::vector<double> numbers = accessor(attribute).read(vertices, width, least_width);
  for (std::size_t i = 0; i < field_["targets"].size(); ++i) {
    const Field target = field_["targets"].item(i)[attribute];
    const double weight = morph_weights_.item(i).number(0);
    if (!target || weight == 0) continue;
    const Accessor& shifts =
        accessors_.try_emplace(target.place(), document_, target.follow("accessors")).first->second;
    const std::vector<double> shift = shifts.read(vertices, width, least_width);
    for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] += k % width < shifts.width() ? weight * shift[k] : 0;
  }
  return numbers;
}

}  // namespace scanlight::io::gltf
