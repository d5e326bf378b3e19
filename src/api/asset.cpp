// Assets from arrays, and what an asset says of itself.

#include "api/live.h"
#include "api/machine.h"
#include "base/fail.h"
#include "base/names.h"
#include "cook/cook.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"
#include "io/points/crs.h"
#include "scanlight/mesh_tools.h"

namespace scanlight {
namespace {

enum class Need { optional, required };

void check_length(std::string_view name, std::size_t length, std::size_t wanted, Need need = Need::optional) {
  if (length != wanted && (length != 0 || need == Need::required))
    fail_usage("{} has {} entries where {} are needed.", name, length, wanted);
}

template <class Batch>
Asset cook_arrays(const Batch& batch, std::unique_ptr<Cook<Batch>> cook, Axis up, const char* name,
                  const Resources& resources) {
  return make_arena(resources).execute([&] {
    cook->add(batch);
    return make_asset(cook->finish({.up = up}, std::nullopt, *write_to_memory()), name);
  });
}

Asset from_arrays(const Points& points, const Resources& resources) {
  const std::size_t count = points.positions.size();
  check_length("colors", points.colors.size(), count);
  check_length("intensities", points.intensities.size(), count);
  check_length("classes", points.classes.size(), count);
  check_length("normals", points.normals.size(), count);
  return cook_arrays(points, cook_points({}), Axis::z, "points", resources);
}

Asset from_arrays(const Splats& splats, const Resources& resources) {
  const std::size_t count = splats.positions.size();
  if (splats.sh_degree < 0 || splats.sh_degree > kMaxShDegree)
    fail_usage("sh_degree is {}; it must be 0 to 3.", splats.sh_degree);
  check_length("scales", splats.scales.size(), count, Need::required);
  check_length("rotations", splats.rotations.size(), count, Need::required);
  check_length("opacities", splats.opacities.size(), count, Need::required);
  check_length("sh", splats.sh.size(), count * sh_coefficient_count(splats.sh_degree), Need::required);
  if (std::ranges::any_of(splats.scales, [](const Float3& scale) { return std::ranges::min(scale) < 0; })) {
    fail_usage("scales cannot be negative. They are in metres, not logarithms.");
  }
  if (std::ranges::any_of(splats.opacities, [](float opacity) { return opacity < 0 || opacity > 1.001F; })) {
    fail_usage("opacities must lie from 0 to 1. They are not logits.");
  }
  return cook_arrays(splats, cook_splats({}), Axis::minus_y, "splats", resources);
}

}  // namespace

void check_mesh(const Mesh& mesh) {
  const std::size_t count = mesh.positions.size();
  check_length("normals", mesh.normals.size(), count);
  check_length("uvs", mesh.uvs.size(), count);
  check_length("colors", mesh.colors.size(), count);
  for (const auto& triangle : mesh.triangles) {
    if (std::ranges::max(triangle) >= count)
      fail_usage("a triangle names vertex {}, and there are only {}.", std::ranges::max(triangle), count);
  }
  const Material& material = mesh.material;
  for (const Texture* texture : {&material.base_color_texture, &material.emission_texture,
                                 &material.metallic_roughness_texture, &material.normal_texture}) {
    const Image* image = texture->image.get();
    if (image != nullptr && (min(image->width, image->height) < 1 ||
                             std::ssize(image->rgba) != std::int64_t{4} * image->width * image->height)) {
      fail_usage("a texture of {} x {} has {} bytes; it needs four a texel, and at least one texel.", image->width,
                 image->height, image->rgba.size());
    }
  }
}

namespace {

Asset from_arrays(const Mesh& mesh, const Resources& resources, const CookOptions& options = {}) {
  check_mesh(mesh);
  const PlacedMesh placed{&mesh};
  return make_arena(resources).execute(
      [&] { return make_asset(cook_meshes({&placed, 1}, {}, *write_to_memory(), options), "mesh"); });
}

std::vector<std::string> attribute_names(const AssetInfo& info) {
  std::vector<std::string> names;
  if (info.kind == Kind::points) {
    for (const auto& [bit, name] : {std::pair{has_colors, "colors"},
                                    {has_intensities, "intensities"},
                                    {has_classes, "classes"},
                                    {has_normals, "normals"}}) {
      if ((info.attributes & bit) != 0) names.emplace_back(name);
    }
  } else if (info.kind == Kind::splats) {
    names.push_back(fmt::format("sh_degree_{}", info.attributes & sh_degree_bits));
    if ((info.attributes & is_antialiased) != 0) names.emplace_back("antialiased");
  }
  return names;
}

/// Notes that follow from the description alone.
void add_remarks(const Asset::State& state, Info& info) {
  const AssetInfo& stored = state.paged->info();
  if (info.count == 0)
    return info.notes.push_back(
        fmt::format("It is empty: it has no {}.", info.kind == Kind::mesh ? "triangles" : name_of(info.kind)));
  if (!info.up_is_stated)
    info.notes.push_back(fmt::format("Guessed that {} is up; set `up` if it is not.", name_of(info.up)));
  if (info.kind == Kind::points && (stored.attributes & has_colors) == 0) {
    info.notes.push_back(fmt::format("It has no colour, so it is coloured by {}.",
                                     (stored.attributes & has_intensities) != 0 ? "intensity" : "height"));
  }
  const double size_m = max_component(stored.bulk_m().size()) * state.scale;
  const bool surveyed = !info.crs.empty() || length(stored.bulk_m().centre()) * state.scale > kSurveyDistanceM;
  const double largest_m = info.kind == Kind::points ? 2e4 : 250;
  if ((!surveyed && size_m > largest_m) || (size_m > 0 && size_m < 1e-3)) {
    info.notes.push_back(
        fmt::format("It is {:.4g} m across, which is implausible; set `units` if it is not in metres.", size_m));
  }
}

}  // namespace

Asset make_asset(std::shared_ptr<const PagedAsset> paged, std::string name, std::optional<Axis> stated_up, double scale,
                 std::function<Bytes()> read_collider) {
  const AssetInfo& info = paged->info();
  const bool surveyed = info.count > 0 && length(info.bulk_m().centre()) * scale > kSurveyDistanceM;
  const Axis up = stated_up.value_or(!info.up_is_stated && surveyed ? Axis::z : info.up);
  return Asset(std::make_shared<const Asset::State>(
      std::move(paged), std::move(name), up, stated_up || info.up_is_stated, scale, nullptr, std::move(read_collider)));
}

Asset::Asset(const Points& points, const Resources& resources) : Asset(from_arrays(points, resources)) {}
Asset::Asset(const Splats& splats, const Resources& resources) : Asset(from_arrays(splats, resources)) {}
Asset::Asset(const Mesh& mesh, const Resources& resources) : Asset(from_arrays(mesh, resources)) {}

Asset full_detail_asset(const Mesh& mesh, const Resources& resources) {
  return from_arrays(mesh, resources, {.lod_limit = 0});
}

std::uint64_t Asset::count() const { return (state_->live ? state_->live->layout : state_->paged)->info().count; }
const std::string& Asset::name() const { return state_->name; }

Info Asset::info() const {
  const AssetInfo& stored = state_->paged->info();
  const std::string& wkt = stored.georeference.crs_wkt;
  Info info{.kind = stored.kind,
            .count = stored.count,
            .up = state_->up,
            .up_is_stated = state_->up_is_stated,
            .crs = wkt.empty() ? "" : io::crs_name(wkt),
            .attributes = attribute_names(stored),
            .notes = stored.notes};
  if (stored.count > 0) {
    info.min = to_array(stored.bounds_m.low * state_->scale);
    info.max = to_array(stored.bounds_m.high * state_->scale);
  }
  if (state_->read_collider) info.attributes.emplace_back("collider");
  add_remarks(*state_, info);
  return info;
}

}  // namespace scanlight
