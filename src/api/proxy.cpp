#include "meshops/proxy.h"

#include "api/mesh_source.h"
#include "api/scene_state.h"
#include "base/fail.h"
#include "io/meshes/model_tools.h"

namespace scanlight {
namespace {

Mesh remesh_and_bake(const io::Model& model, const Vec3d& centre_m, double pixel_m, int texture_size,
                     const Progress& progress) {
  // Vertices are drawn onto the meshes, so a cell may be larger than a pixel.
  constexpr double kPixelsPerCell = 1.2;
  const double cell_m = kPixelsPerCell * pixel_m;
  const std::vector<Affine3d> poses = io::world_from_nodes(model);
  std::vector<Mesh> placed;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    for (const int mesh : model.nodes[i].meshes) placed.push_back(io::transformed(model.meshes[mesh], poses[i]));
  }
  std::vector<const Mesh*> meshes(placed.size());
  std::ranges::transform(placed, meshes.begin(), [](const Mesh& mesh) { return &mesh; });
  // Modelled surfaces often lie in the middle of a model, and should not lie between two cells.
  const Affine3d world_from_cells{Mat3d{} * cell_m, centre_m - Vec3d{0.47, 0.47, 0.47} * cell_m};
  const meshops::Scenery scenery(meshes, inverse(world_from_cells));
  const meshops::Surface surface = meshops::make_proxy_surface(scenery, progress);
  if (surface.faces.empty())
    fail("nothing of the scene can be seen, so it has no proxy. Its materials cut everything out.");
  return io::transformed(meshops::bake(surface, meshops::make_atlas(surface, texture_size), scenery, progress),
                         world_from_cells);
}

}  // namespace

Proxy make_proxy(const Scene& scene, const ProxySettings& settings, const Progress& progress) {
  constexpr int kSmallestPx = 4, kLargestPx = 1200;
  check(settings);
  if (settings.screen_size.has_value() == settings.distance.has_value())
    fail_usage("give either screen_size or distance.");
  const MeshSource source = mesh_source_of(scene);
  const auto [centre_m, diameter_m] = extent_of(source.model);
  Proxy proxy{.diameter_m = diameter_m};
  for (const Object& object : scene.objects()) proxy.source_triangles += object.asset().count();
  proxy.screen_size = settings.screen_size.value_or(
      max(screen_size_of(diameter_m, settings.pixel_m(settings.distance.value_or(1))), kSmallestPx));
  if (proxy.screen_size > kLargestPx) {
    fail_usage("from there, {:.4g} m span {} pixels, and a proxy is for at most {}. Go beyond {:.4g} m, or use lod.",
               diameter_m, proxy.screen_size, kLargestPx, diameter_m / kLargestPx / settings.pixel_m(1));
  }
  const double pixel_m = diameter_m / proxy.screen_size;
  proxy.switch_distance_m = settings.distance.value_or(pixel_m / settings.pixel_m(1));
  proxy.mesh = scene.state().arena.execute([&] {
    return remesh_and_bake(source.model, centre_m, pixel_m,
                           settings.texture_size.value_or(texture_size_for(proxy.screen_size)), progress);
  });
  proxy.texture_size = proxy.mesh.material.base_color_texture.image->width;
  return proxy;
}

}  // namespace scanlight
