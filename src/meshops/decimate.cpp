#include "meshops/decimate.h"

#include <meshoptimizer.h>

#include <algorithm>

namespace scanlight::meshops {
namespace {

/// For the nine numbers of Attributes. Those that never vary get none, which saves their time.
std::array<float, 9> weights_for(const Surface& surface, std::size_t enough_faces, double normal_weight) {
  if (surface.attributes.empty()) return {};
  double uv_area = 0;
  float color = 0;
  for (const auto& [a, b, c] : surface.attributes) {
    uv_area += abs((b.uv[0] - a.uv[0]) * (c.uv[1] - a.uv[1]) - (b.uv[1] - a.uv[1]) * (c.uv[0] - a.uv[0])) / 2;
    if (a.color != b.color || a.color != c.color) color = 1;
  }
  // A difference counts times the width of the faces around a vertex, so this turns one of uv into a length.
  const auto uv = static_cast<float>(uv_area > 1e-20 ? sqrt(static_cast<double>(enough_faces) / (6 * uv_area)) : 0);
  const auto normal = static_cast<float>(normal_weight);
  return {normal, normal, normal, uv, uv, color, color, color, color};
}

}  // namespace

Decimated decimate(const Surface& surface, std::span<const std::uint8_t> locked, std::size_t enough_faces,
                   double normal_weight) {
  auto [wedges, indices] = wedges_of(surface);
  std::vector<Vec3f> positions(wedges.size());
  std::vector<std::uint8_t> locks(wedges.size());
  for (std::size_t i = 0; i < wedges.size(); ++i)
    positions[i] = cast<float>(surface.positions_m[wedges[i].vertex]), locks[i] = locked[wedges[i].vertex];
  const std::array weights = weights_for(surface, enough_faces, normal_weight);
  float estimate_m = 0;
  indices.resize(meshopt_simplifyWithUpdate(indices.data(), indices.size(), &positions[0].x, wedges.size(),
                                            sizeof(Vec3f), &wedges[0].attributes.normal.x, sizeof(Wedge),
                                            weights.data(), weights.size(), locks.data(), 3 * enough_faces, 1e30F,
                                            meshopt_SimplifyErrorAbsolute, &estimate_m));

  Decimated result{{surface.positions_m}, estimate_m};
  const Box3d bounds_m = surface.bounds_m();
  for (std::size_t i = 0; i < wedges.size(); ++i) {
    const Vec3d p = min(max(cast<double>(positions[i]), bounds_m.low), bounds_m.high);
    if (locks[i] == 0) result.surface.positions_m[wedges[i].vertex] = {std::rint(p.x), std::rint(p.y), std::rint(p.z)};
    wedges[i].attributes.normal = normalize(wedges[i].attributes.normal);
  }
  for (std::size_t i = 0; i < indices.size(); i += 3) {
    const Wedge &a = wedges[indices[i]], &b = wedges[indices[i + 1]], &c = wedges[indices[i + 2]];
    result.surface.faces.push_back({{a.vertex, b.vertex, c.vertex}, a.part});
    if (!surface.attributes.empty()) result.surface.attributes.push_back({a.attributes, b.attributes, c.attributes});
  }
  return result;
}

}  // namespace scanlight::meshops
