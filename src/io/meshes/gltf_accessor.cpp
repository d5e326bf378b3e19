#include "io/meshes/gltf_accessor.h"

#include <cstring>
#include <limits>
#include <numeric>

namespace scanlight::io::gltf {
namespace {

/// Calls `function` with a value of the component's type.
template <class Function>
void with_type(Component component, Function function) {
  switch (component) {
    case Component::int8: return function(std::int8_t{});
    case Component::uint8: return function(std::uint8_t{});
    case Component::int16: return function(std::int16_t{});
    case Component::uint16: return function(std::uint16_t{});
    case Component::uint32: return function(std::uint32_t{});
    case Component::float32: return function(float{});
  }
}

std::size_t element_bytes(const Elements& elements) { return elements.width * component_bytes(elements.component); }

Component read_component(const Field& field) {
  using enum Component;
  for (const Component component : {int8, uint8, int16, uint16, uint32, float32}) {
    if (field.integer() == static_cast<std::uint64_t>(component)) return component;
  }
  field.fail("is {}, which is not a component type", field.integer());
}

std::size_t read_width(const Field& type) {
  const auto* found = std::ranges::find(kTypeOfWidth.begin() + 1, kTypeOfWidth.end(), type.text());
  if (found == kTypeOfWidth.end() || found->empty()) type.fail("is not a type that geometry has");
  return found - kTypeOfWidth.begin();
}

/// Points `elements` at the buffer view that `user` names.
Elements locate(Document& document, const Field& user, Elements elements) {
  const std::size_t size = element_bytes(elements);
  const Field stride = user["bufferView"].follow("bufferViews")["byteStride"];
  elements.stride = stride.integer(0) == 0 ? size : stride.integer();
  if (elements.stride < size || elements.stride > 252) stride.fail("does not fit elements of {} bytes", size);
  const std::uint64_t length = elements.count == 0 ? 0 : (elements.count - 1) * elements.stride + size;
  elements.bytes = document.view(user["bufferView"]).part(user["byteOffset"].integer(0), length, user);
  return elements;
}

}  // namespace

std::vector<std::uint32_t> sequence(std::size_t first, std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), static_cast<std::uint32_t>(first));
  return numbers;
}

Accessor::Accessor(Document& document, Field accessor, std::optional<Elements> decoded)
    : field_(std::move(accessor)), normalized_(field_["normalized"].flag()) {
  if (decoded) {
    elements_ = std::move(*decoded);
    return;
  }
  elements_.component = read_component(field_["componentType"]);
  elements_.width = read_width(field_["type"]);
  elements_.count = field_["count"].integer();
  if (count() > std::numeric_limits<std::uint32_t>::max()) field_.fail("has an implausible {} elements", count());
  if (field_["bufferView"]) {
    elements_ = locate(document, field_, elements_);
  } else {
    document.spend(count() * width() * sizeof(double), field_);
  }
  if (const Field sparse = field_["sparse"]) read_sparse(document, sparse);
}

void Accessor::read_sparse(Document& document, const Field& sparse) {
  const std::size_t changed = sparse["count"].integer();
  if (changed > count()) sparse.fail("replaces {} of {} elements", changed, count());
  const Component index_type = read_component(sparse["indices"]["componentType"]);
  const Elements indices = locate(document, sparse["indices"], {.component = index_type, .count = changed});
  const Elements values =
      locate(document, sparse["values"], {.component = elements_.component, .width = width(), .count = changed});
  sparse_indices_ = convert(indices, sequence(0, changed), 1, false);
  sparse_values_ = convert(values, sequence(0, changed), width(), normalized_);
  if (!std::ranges::is_sorted(sparse_indices_) || (changed > 0 && sparse_indices_.back() >= count())) {
    sparse["indices"].fail("do not rise within the accessor's {} elements", count());
  }
}

std::vector<double> Accessor::convert(const Elements& elements, Selection selection, std::size_t width,
                                      bool normalize) const {
  std::vector<double> numbers(selection.size() * width, 1);
  if (selection.empty()) return numbers;
  const auto [low, high] = std::ranges::minmax(selection);
  if (high >= elements.count) field_.fail("has {} elements, but element {} is needed", elements.count, high);
  const std::size_t length = (high - low) * elements.stride + element_bytes(elements);
  const Bytes bytes =
      elements.bytes.size() == 0 ? Bytes(length) : elements.bytes.part(low * elements.stride, length, field_).read();

  with_type(elements.component, [&]<class T>(T value) {
    const bool is_fraction = normalize && std::is_integral_v<T>;
    for (std::size_t i = 0; i < selection.size(); ++i) {
      const std::byte* element = &bytes[(selection[i] - low) * elements.stride];
      for (std::size_t k = 0; k < elements.width; ++k) {
        std::memcpy(&value, element + k * sizeof value, sizeof value);
        const double number = value;
        numbers[i * width + k] = is_fraction ? std::max(number / std::numeric_limits<T>::max(), -1.0) : number;
      }
    }
  });
  return numbers;
}

std::vector<double> Accessor::read(Selection selection, std::size_t width, std::size_t least_width) const {
  const std::size_t stored = elements_.width;
  if (stored < least_width || stored > width) field_.fail("has {} components where {} are needed", stored, width);
  std::vector<double> numbers = convert(elements_, selection, width, normalized_);
  for (std::size_t i = 0; !sparse_indices_.empty() && i < selection.size(); ++i) {
    const auto found = std::ranges::lower_bound(sparse_indices_, selection[i]);
    if (found == sparse_indices_.end() || *found != selection[i]) continue;
    std::copy_n(&sparse_values_[(found - sparse_indices_.begin()) * stored], stored, &numbers[i * width]);
  }
  return numbers;
}

}  // namespace scanlight::io::gltf
