// The shape of a proxy.

#include <tbb/parallel_for.h>

#include "meshops/cells.h"
#include "meshops/proxy.h"

namespace scanlight::meshops {
namespace {

/// Removes the faces that no view from outside shows.
void remove_hidden(Surface& surface) {
  constexpr int kRays = 256;
  std::vector<Face> opaque = surface.faces;
  std::erase_if(opaque, [](const Face& face) { return face.part == kCutOut; });
  if (opaque.empty()) return;
  const TriangleTree tree(surface.positions_m, opaque);
  const double far = length(surface.bounds_m().size());
  std::vector<std::uint8_t> seen(surface.faces.size()), near_seen(surface.positions_m.size());
  tbb::parallel_for(std::size_t{0}, seen.size(), [&](std::size_t face) {
    const Corners corners = surface.corners(surface.faces[face]);
    const Vec3d normal = area_normal(corners);
    for (int i = 0, count = kRays + static_cast<int>(length(normal)); i < count && seen[face] == 0; ++i) {
      const Vec3d out = direction_number(i) * std::copysign(1.0, dot(direction_number(i), normal));
      const Vec3d root = direction_number(7919 * i + 1), origin = fma(out, far, point_at(corners, root * root));
      seen[face] = tree.first_hit(origin, -out, far - 0.5, 0).face == kNone ? 1 : 0;
    }
  });
  // The neighbours of a face that is seen stay too, in case the rays have missed a glimpse of them.
  for (std::size_t face = 0; face < seen.size(); ++face) {
    for (const Index vertex : surface.faces[face].vertices) near_seen[vertex] |= seen[face];
  }
  std::erase_if(surface.faces, [&](const Face& face) {
    return std::ranges::count(face.vertices, 1, [&](Index vertex) { return near_seen[vertex]; }) < 2;
  });
}

/// The scenery's own faces, with a second side for those that have one.
Surface reduce_own_faces(const Scenery& scenery, double limit, const Progress& progress) {
  constexpr Index kTwoSided = 2;
  Surface own{scenery.surface().positions_m};
  for (Index i = 0; i < scenery.surface().faces.size(); ++i) {
    // Materials stay apart, so that their borders hold.
    own.faces.push_back({scenery.surface().faces[i].vertices, 4 * scenery.surface().faces[i].part |
                                                                  (scenery.is_one_sided(i) ? 0 : kTwoSided) |
                                                                  (scenery.may_be_cut_out(i) ? kCutOut : 0)});
  }
  const Surface reduced = reduce_surface(std::move(own), limit, progress);
  const auto count = static_cast<Index>(reduced.positions_m.size());
  Surface sides{reduced.positions_m};
  sides.positions_m.insert(sides.positions_m.end(), reduced.positions_m.begin(), reduced.positions_m.end());
  for (const Face& face : reduced.faces) {
    if (!Triangle(reduced.corners(face)).has_plane()) continue;
    const auto [a, b, c] = face.vertices;
    sides.faces.push_back({{a, b, c}, face.part & kCutOut});
    if ((face.part & kTwoSided) != 0) sides.faces.push_back({{count + a, count + c, count + b}, face.part & kCutOut});
  }
  return sides;
}

}  // namespace

Surface make_proxy_surface(const Scenery& scenery, const Progress& progress) {
  constexpr double kMostDeviation = 0.55;
  auto [skin, is_open] = remesh(scenery, progress);
  skin = reduce_surface(std::move(skin), kMostDeviation, progress);
  remove_hidden(skin);
  // A skin wraps each leaf and railing, which a sparing modeller made of a few flat faces. It also gives one-sided
  // walls rims that show from behind, and some more faces are worth being rid of those.
  if (scenery.surface().faces.size() > (is_open ? 100 : 4) * skin.faces.size()) return skin;
  Surface own = reduce_own_faces(scenery, 1.5 * kMostDeviation, progress);
  remove_hidden(own);
  return !own.faces.empty() && own.faces.size() < (is_open ? 2 : 1) * skin.faces.size() ? own : skin;
}

}  // namespace scanlight::meshops
