#include "io/meshes/glb_builder.h"

#include <cstring>

#include "base/fail.h"
#include "math/axes.h"

namespace scanlight::io::gltf {
namespace {

std::uint64_t padded(std::uint64_t bytes) { return ceil_div(bytes, 4) * 4; }

/// Names from other formats need not be UTF-8.
std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

Vec3d origin_for(const Box3d& bounds_m) {
  const Vec3d centre = bounds_m.centre();
  if (bounds_m.empty() || length(centre) <= length(bounds_m.size())) return {};
  return {std::round(centre.x), std::round(centre.y), std::round(centre.z)};
}

std::size_t GlbBuilder::add(const char* array, Json item) {
  root_[array].push_back(std::move(item));
  return root_[array].size() - 1;
}

std::size_t GlbBuilder::add_once(const char* array, const Json& item) {
  const auto [entry, is_new] = known_items_.try_emplace({array, dump(item)});
  if (is_new) entry->second = add(array, item);
  return entry->second;
}

void GlbBuilder::extend(Json& holder, const char* extension, Json contents) {
  holder["extensions"][extension] = std::move(contents);
  add_once("extensionsUsed", extension);
}

std::size_t GlbBuilder::add_view(std::uint64_t bytes, Target target) {
  Json view = {{"buffer", 0}, {"byteOffset", binary_bytes_}, {"byteLength", bytes}};
  if (target != Target::none) view["target"] = target;
  binary_bytes_ += padded(bytes);
  check_size(binary_bytes_);
  return add("bufferViews", std::move(view));
}

std::size_t GlbBuilder::add_accessor(Component component, std::size_t width, std::uint64_t count, Target target) {
  const std::size_t view = add_view(count * width * component_bytes(component), target);
  return add("accessors",
             {{"bufferView", view}, {"componentType", component}, {"type", kTypeOfWidth[width]}, {"count", count}});
}

std::size_t GlbBuilder::add_bytes(std::span<const std::byte> bytes) {
  const std::size_t view = add_view(bytes.size(), Target::none);
  keep(bytes);
  return view;
}

void GlbBuilder::keep(std::span<const std::byte> bytes) {
  binary_.insert(binary_.end(), bytes.begin(), bytes.end());
  binary_.resize(binary_bytes_);
}

void GlbBuilder::set_bounds(std::size_t accessor, const Box<float>& bounds) {
  at("accessors", accessor).update({{"min", to_array(bounds.low)}, {"max", to_array(bounds.high)}});
}

void GlbBuilder::set_scene(const std::vector<std::size_t>& roots, Axis up) {
  Json nodes = roots;
  if (up != Axis::y) {
    // A matrix of zeros and ones is exact, which a quaternion for a quarter turn is not.
    const auto [x, y, z] = frame_from_level(Axis::y) * transpose(frame_from_level(up));
    const std::array<double, 16> matrix = {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, 0, 0, 0, 1};
    nodes = Json::array({add("nodes", {{"matrix", matrix}, {"children", roots}})});
  }
  root_["scene"] = add("scenes", {{"nodes", nodes}});
}

Bytes GlbBuilder::head(std::size_t least_bytes) {
  root_["buffers"][0]["byteLength"] = binary_bytes_;
  const std::string text = dump(root_);
  const std::size_t size = max<std::size_t>(sizeof(GlbHeader) + padded(text.size()) + sizeof(ChunkHeader), least_bytes);
  check_size(size + binary_bytes_);
  const GlbHeader header{
      .length = static_cast<std::uint32_t>(size + binary_bytes_),
      .json = {static_cast<std::uint32_t>(size - sizeof(GlbHeader) - sizeof(ChunkHeader)), ChunkHeader::kJson}};
  const ChunkHeader binary{static_cast<std::uint32_t>(binary_bytes_), ChunkHeader::kBinary};
  Bytes bytes(size, std::byte{' '});
  std::memcpy(bytes.data(), &header, sizeof header);
  std::memcpy(&bytes[sizeof header], text.data(), text.size());
  std::memcpy(&bytes[size - sizeof binary], &binary, sizeof binary);
  return bytes;
}

void GlbBuilder::check_size(std::uint64_t bytes) const {
  if (bytes > std::numeric_limits<std::uint32_t>::max()) {
    fail_in(path_,
            "would be larger than the 4 GB that GLB allows. Export a part of the data, or choose another format.");
  }
}

}  // namespace scanlight::io::gltf
