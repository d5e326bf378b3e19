#include "sensor/optics.h"

#include <algorithm>

namespace scanlight {

Optics<double> optics_of(const Camera& camera) {
  Optics<double> optics{camera.projection, {camera.fx, camera.fy}, {camera.cx, camera.cy}};
  std::ranges::copy(camera.distortion, optics.k);
  const bool fisheye = camera.projection == Projection::fisheye;
  if (!fisheye && camera.distortion == Camera{}.distortion) {
    optics.limit = 1e9;
    return optics;
  }
  constexpr int kSteps = 512;
  for (int i = 1; i <= kSteps; ++i) {
    const double angle = radians(fisheye ? 180.0 : 88.0) * i / kSteps, reach = fisheye ? angle : std::tan(angle);
    const Vec2<double> factor = optics.radial(reach * reach);
    const bool grows = fisheye ? optics.bend(angle).y > 0 : factor.x > 0 && factor.x + 2 * reach * reach * factor.y > 0;
    if (!grows) break;
    optics.limit = reach;
  }
  return optics;
}

Optics<float> narrowed(const Optics<double>& optics) {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  Optics<float> result{optics.projection,
                       {narrow(optics.focal.x), narrow(optics.focal.y)},
                       {narrow(optics.centre.x), narrow(optics.centre.y)},
                       {},
                       narrow(optics.limit)};
  std::ranges::transform(optics.k, result.k, narrow);
  return result;
}

Vec2<double> project(const Optics<double>& optics, const Vec3d& point) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const double aside = std::hypot(point.x, point.y);
  Vec2<double> seen{kNone, kNone};
  if (optics.projection == Projection::equirectangular) {
    seen = {std::atan2(point.x, point.z), std::atan2(point.y, std::hypot(point.x, point.z))};
  } else if (optics.projection == Projection::fisheye) {
    const double angle = std::atan2(aside, point.z), scale = optics.bend(angle).x / max(aside, 1e-300);
    if (angle <= optics.limit) seen = {point.x * scale, point.y * scale};
  } else if (point.z > 0 && aside <= optics.limit * point.z) {
    seen = optics.distort<double>({point.x / point.z, point.y / point.z}, optics.radial(square(aside / point.z)).x);
  }
  return {seen.x * optics.focal.x + optics.centre.x, seen.y * optics.focal.y + optics.centre.y};
}

}  // namespace scanlight
