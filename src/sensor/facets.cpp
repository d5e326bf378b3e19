#include "sensor/facets.h"

#include <optional>

#include "math/box.h"

namespace scanlight {
namespace {

/// What drawing one more picture costs, as a number of pixels.
constexpr double kOverheadPx = 200'000;
constexpr int kProbes = 9, kSmallestSide = 2;

/// With `upright`, the facet looks along the camera's axis, and else at the middle of the window.
std::optional<Facet> fit(const Optics<double>& optics, const Rect& window, int largest_side, bool upright) {
  struct Probe {
    Sight<double> at, right, below;
  };
  constexpr double kStepPx = 0.01;
  std::vector<Probe> probes;
  Vec3d forward;
  for (int i = 0; i < kProbes * kProbes; ++i) {
    const int row = i / kProbes;
    const double x = window.x0 + 0.5 + (window.width() - 1.0) * (i % kProbes) / (kProbes - 1);
    const double y = window.y0 + 0.5 + (window.height() - 1.0) * row / (kProbes - 1);
    probes.push_back({optics.sight(x, y), optics.sight(x + kStepPx, y), optics.sight(x, y + kStepPx)});
    forward = forward + probes.back().at.direction;
  }
  Facet facet{window};
  if (!upright) {
    forward = normalize(forward);
    const Vec3d right = normalize(cross(abs(forward.y) < 0.99 ? Vec3d{0, 1, 0} : Vec3d{0, 0, 1}, forward));
    facet.camera_from_facet = {right, cross(forward, right), forward};
  }

  const Mat3d facet_from_camera = transpose(facet.camera_from_facet);
  const auto on_plane = [&](const Sight<double>& sight) {
    const Vec3d direction = facet_from_camera * sight.direction;
    return direction / direction.z;
  };
  Box3d seen;
  double focal = 1;
  for (const Probe& probe : probes) {
    if (!((facet_from_camera * probe.at.direction).z > 0.4)) return std::nullopt;
    const Vec3d at = on_plane(probe.at);
    seen.extend(at);
    if (probe.at.valid && probe.right.valid && probe.below.valid)
      focal = max(focal, kStepPx / max(length(on_plane(probe.right) - at), length(on_plane(probe.below) - at)));
  }
  if (focal == 1) focal = min(optics.focal.x, optics.focal.y);
  // Resampling reads neighbours, and a curved border bulges a little between the probes.
  const double margin_px = 2 + std::floor(0.005 * focal * max(seen.size().x, seen.size().y));
  const Vec3d size_px = seen.size() * focal + Vec3d{1, 1, 0} * (2 * margin_px + 1.999);
  if (max(size_px.x, size_px.y) > largest_side) return std::nullopt;
  const Vec3f centre = cast<float>(Vec3d{1, 1, 0} * (margin_px + 0.5) - seen.low * focal);
  facet.lens = {static_cast<int>(size_px.x),
                static_cast<int>(size_px.y),
                {static_cast<float>(focal), static_cast<float>(focal)},
                {centre.x, centre.y}};
  return facet;
}

/// Returns the cost.
double cover(const Optics<double>& optics, const Rect& window, int largest_side, std::vector<Facet>& facets) {
  // Splats look a little different from a turned camera, so a pinhole's facet is turned only if it must be.
  std::optional<Facet> whole =
      optics.projection == Projection::pinhole ? fit(optics, window, largest_side, true) : std::nullopt;
  const bool upright = whole.has_value();
  if (!upright) whole = fit(optics, window, largest_side, false);
  const double pixels = whole ? static_cast<double>(whole->lens.width) * whole->lens.height : kInfinity;
  const bool divisible = max(window.width(), window.height()) >= kSmallestSide;
  if (divisible && pixels > (upright ? 2.5 : 1.2) * window.area() + (whole ? kOverheadPx : 0)) {
    const std::size_t earlier = facets.size();
    double cost = 0;
    for (const Rect& half : halves_of(window, 1)) cost += cover(optics, half, largest_side, facets);
    if (cost < pixels + kOverheadPx) return cost;
    facets.resize(earlier);
  }
  if (whole) facets.push_back(*whole);
  return pixels + kOverheadPx;
}

}  // namespace

void cover_with_facets(const Optics<double>& optics, const Rect& window, int largest_side, std::vector<Facet>& facets) {
  cover(optics, window, largest_side, facets);
}

}  // namespace scanlight
