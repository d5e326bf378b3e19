// Colliders of a scene's points and splats, and those that assets hold.

#include "meshops/collider.h"

#include <cstring>
#include <random>

#include "api/mesh_source.h"
#include "api/scene_state.h"
#include "api/unpack.h"
#include "base/fail.h"
#include "base/parallel.h"
#include "format/point_planes.h"
#include "format/scan_file.h"
#include "io/meshes/model_tools.h"
#include "math/axes.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;
using meshops::Occupancy;
using meshops::SurfaceDisc;

struct Source {
  const Instance* instance;
  std::uint32_t page;
};

/// A faint splat is haze, not surface, and a lone point has no neighbours to reach for.
std::vector<SurfaceDisc> discs_of(const Source& source, const Affine3d& new_from_world) {
  constexpr float kLeastOpacity = 0.2F, kSigmas = 1.5F;
  const PagedAsset& asset = *source.instance->asset;
  std::vector<SurfaceDisc> discs;
  if (asset.info().kind == Kind::splats) {
    const Splats splats = unpack_splats(asset, source.page, 3);
    for (std::size_t i = 0; i < splats.positions.size(); ++i) {
      const auto [w, x, y, z] = splats.rotations[i];
      if (splats.opacities[i] >= kLeastOpacity)
        discs.push_back({to_vec(splats.positions[i]), cast<double>(rotation_from_quaternion(w, x, y, z).z),
                         kSigmas * splats.scales[i][1]});
    }
  } else {
    const std::shared_ptr<const Page> page = asset.read(source.page);
    for (const Cluster& cluster : std::span(clusters_of(page->data()), asset.pages()[source.page].cluster_count)) {
      const PointPlanes planes(cluster, page->data() + cluster.first_word);
      for (int i = 0; i < cluster.count; ++i) {
        const int disc = fetch(planes.discs(), i);
        discs.push_back({asset.info().grid.position_m(cluster.origin + cast<std::int64_t>(planes.offset(i))),
                         cast<double>(planes.normal(disc)), planes.is_lone(disc) ? 0 : planes.radius_m(disc)});
      }
    }
  }
  const Affine3d pose = new_from_world * source.instance->world_from_asset;
  const Mat3d for_normals = normal_matrix(pose.linear);
  const double stretch = largest_stretch(pose.linear);
  for (SurfaceDisc& disc : discs)
    disc = {pose * disc.centre, normalize(for_normals * disc.normal), disc.radius * stretch};
  return discs;
}

/// Near the usual radius, so that the skin stays near the data, but enough to close the ground where points are sparse,
/// and to keep the cells few.
double usual_spacing_m(std::span<const Source> sources, const Box3d& bulk_m) {
  constexpr std::size_t kPages = 64;
  constexpr double kMostCells = 1e6;
  const std::size_t stride = ceil_div(sources.size(), kPages);
  std::vector<double> radii_m;
  for (std::size_t i = 0; i < sources.size(); i += stride) {
    for (const SurfaceDisc& disc : discs_of(sources[i], {})) radii_m.push_back(disc.radius);
  }
  const auto quantile_m = [&](std::size_t percent) {
    if (radii_m.empty()) return 0.0;
    const auto nth = radii_m.begin() + static_cast<std::ptrdiff_t>(radii_m.size() * percent / 100);
    return std::ranges::nth_element(radii_m, nth), *nth;
  };
  const double sparse_m = quantile_m(90), usual_m = clamp(1.45 * quantile_m(50), 0.58 * sparse_m, sparse_m);
  double area_m2 = 0;
  for (const double radius_m : radii_m) area_m2 += square(min(radius_m, sparse_m)) * static_cast<double>(stride);
  return max(max(usual_m, sqrt(area_m2 / kMostCells)), max(max_component(bulk_m.size()) / 16384, 1e-6));
}

Occupancy occupy(std::span<const Source> sources, const Affine3d& cells_from_world, double spacing_m,
                 const Progress& progress) {
  constexpr std::size_t kMostCells = 20'000'000;
  Occupancy all;
  std::size_t done = 0;
  const auto of_page = [&](std::size_t i) {
    Occupancy own;
    for (const SurfaceDisc& disc : discs_of(sources[i], cells_from_world)) own.add(disc);
    return own;
  };
  map_in_order(sources.size(), 2 * tbb::this_task_arena::max_concurrency(), of_page, [&](const Occupancy& own) {
    all.add(own);
    if (all.size() > kMostCells)
      fail("a spacing of {:.3g} m takes over {} cells. Raise --spacing.", spacing_m, kMostCells);
    report(progress, "sampling", static_cast<double>(++done) / static_cast<double>(sources.size()));
  });
  return all;
}

Collider build(std::span<const Instance> instances, Axis up, const ColliderSettings& settings,
               const Progress& progress) {
  constexpr double kMostDeviation = 0.4;  // In spacings.
  std::vector<Source> sources;
  Box3d bulk_m;
  for (const Instance& instance : instances) {
    bulk_m.extend(instance.world_from_asset * instance.asset->info().bulk_m());
    const auto pages = static_cast<std::uint32_t>(std::ranges::count_if(instance.asset->pages(), is_full_detail));
    for (std::uint32_t page = 0; page < pages; ++page) sources.push_back({&instance, page});
  }
  const double spacing_m = settings.spacing ? *settings.spacing : usual_spacing_m(sources, bulk_m);
  if (max_component(bulk_m.size()) > Occupancy::kReach * spacing_m)
    fail("the data spans over a million spacings of {:.3g} m. Raise --spacing.", spacing_m);
  // A level plane in the middle of the data should not lie between two cells.
  const Affine3d world_from_cells{frame_from_level(up) * spacing_m,
                                  bulk_m.centre() + Vec3d{0.47, 0.47, 0.47} * spacing_m};
  Occupancy occupancy = occupy(sources, inverse(world_from_cells), spacing_m, progress);

  meshops::ColliderOptions options{settings.erosion, {}, settings.step_height / spacing_m};
  if (settings.min_island) options.least_island = *settings.min_island / square(spacing_m);
  report(progress, "wrapping", 0);
  meshops::Surface surface =
      (settings.ground_only ? meshops::wrap_ground : meshops::wrap_occupancy)(std::move(occupancy), options);
  if (surface.faces.empty()) {
    fail("no surface was found at a spacing of {:.3g} m. Raise --spacing, or lower --erosion and --min-island.",
         spacing_m);
  }
  surface = reduce_surface(std::move(surface), kMostDeviation, progress);
  const Mesh plain{.material = {.name = "collider"}};
  return {std::move(split_into_meshes(surface, std::array{&plain}, world_from_cells)[0]), spacing_m};
}

/// What starts the section of a `.scan` file. Positions and triangles follow.
struct StoredHead {
  double spacing_m;
  std::uint32_t vertices, triangles;
};

Bytes encode(const Collider& collider) {
  const Mesh& mesh = collider.mesh;
  const StoredHead head{collider.spacing_m, static_cast<std::uint32_t>(mesh.positions.size()),
                        static_cast<std::uint32_t>(mesh.triangles.size())};
  Bytes bytes;
  for (const std::span<const std::byte> part : std::to_array<std::span<const std::byte>>(
           {std::as_bytes(std::span(&head, 1)), std::as_bytes(std::span(mesh.positions)),
            std::as_bytes(std::span(mesh.triangles))}))
    std::ranges::copy(part, std::back_inserter(bytes));
  return bytes;
}

/// In the units of the asset's pages.
Collider decode(const Asset::State& asset) {
  if (!asset.read_collider) fail_in(asset.name, "holds no collider. Import it again with --collider.");
  const Bytes bytes = asset.read_collider();
  StoredHead head{};
  if (bytes.size() >= sizeof head) std::memcpy(&head, bytes.data(), sizeof head);
  const std::size_t position_bytes = head.vertices * sizeof(Double3),
                    triangle_bytes = head.triangles * sizeof(io::Triangle);
  Mesh mesh{.material = {.name = "collider"}};
  if (head.vertices > 0 && head.triangles > 0 && bytes.size() == sizeof head + position_bytes + triangle_bytes) {
    mesh.positions.resize(head.vertices), mesh.triangles.resize(head.triangles);
    std::memcpy(mesh.positions.data(), &bytes[sizeof head], position_bytes);
    std::memcpy(mesh.triangles.data(), &bytes[sizeof head + position_bytes], triangle_bytes);
  }
  if (mesh.triangles.empty() ||
      std::ranges::any_of(mesh.triangles, [&](const auto& t) { return std::ranges::max(t) >= head.vertices; }))
    fail_in(asset.name, "is damaged: its collider is not a mesh. Import it again.");
  return {std::move(mesh), head.spacing_m};
}

Collider join_stored(std::span<const Object> objects, Axis up) {
  Collider all{{.material = {.name = "collider"}}};
  for (const Object& object : objects) {
    const Affine3d pose = object.state().world_from_asset(up);
    Collider own = decode(object.state().data());
    own.mesh = io::transformed(std::move(own.mesh), pose);
    const auto first = static_cast<std::uint32_t>(all.mesh.positions.size());
    all.mesh.positions.insert(all.mesh.positions.end(), own.mesh.positions.begin(), own.mesh.positions.end());
    for (const auto& [a, b, c] : own.mesh.triangles) all.mesh.triangles.push_back({first + a, first + b, first + c});
    all.spacing_m = max(all.spacing_m, own.spacing_m * largest_stretch(pose.linear));
  }
  return all;
}

}  // namespace

Mesh stored_collider(const Asset::State& asset) {
  return io::transformed(decode(asset).mesh, {Mat3d{} * asset.scale, {}});
}

Collider make_collider(const Scene& scene, const ColliderSettings& settings, const Progress& progress) {
  check(settings);
  const std::scoped_lock lock(*scene.state().mutex);
  std::vector<Object> objects = scene.objects();
  std::vector<Instance> instances = instances_of(scene);
  const std::string first = objects.empty() ? "the scene" : objects[0].asset().name();
  std::erase_if(objects, [](const Object& object) { return object.state().data().paged->info().kind == Kind::mesh; });
  std::erase_if(instances, [](const Instance& instance) { return instance.asset->info().kind == Kind::mesh; });
  if (instances.empty()) fail("{}: has no points or splats. To simplify a mesh, use lod.", first);
  const Axis up = scene.up();
  const auto holds_one = [](const Object& object) { return object.state().data().read_collider != nullptr; };
  if (settings == ColliderSettings{} && std::ranges::all_of(objects, holds_one)) return join_stored(objects, up);
  return scene.state().arena.execute([&] { return build(instances, up, settings, progress); });
}

Asset import_with_collider(const Paths& inputs, const fs::path& output, const ColliderSettings& collider,
                           const LoadSettings& settings, const Resources& resources, const Progress& progress) {
  check(collider);
  if (lower_extension(output) != ".scan")
    return import_asset(inputs, output, settings, resources, progress);  // It refuses.
  // The collider is made of the finished asset, which takes its name only once it holds one.
  const fs::path unfinished =
      output.parent_path() / fmt::format(".{}.{}.scan", output.stem().string(), std::random_device{}());
  try {
    Scene scene({Device::cpu, resources.threads, resources.memory});
    const Asset asset = import_asset(inputs, unfinished, settings, resources, progress);
    scene.add(make_asset(asset.state().paged, inputs[0].string()));
    add_scan_collider(unfinished, encode(make_collider(scene, collider, progress)));
    fs::rename(unfinished, output);
  } catch (...) {
    std::error_code absent;
    fs::remove(unfinished, absent);
    throw;
  }
  return load(output);
}

}  // namespace scanlight
