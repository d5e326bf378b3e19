#include "api/scene_state.h"
#include "base/fail.h"
#include "math/axes.h"

namespace scanlight {

Affine3d to_affine(const Pose& pose) {
  const auto column = [&](int i) { return Vec3d{pose[0][i], pose[1][i], pose[2][i]}; };
  const Affine3d affine{{column(0), column(1), column(2)}, column(3)};
  const Mat3d& m = affine.linear;
  if (!is_finite(m.x + m.y + m.z + affine.translation)) fail_usage("a pose has a value that is not finite.");
  if (abs(pose[3][0]) + abs(pose[3][1]) + abs(pose[3][2]) + abs(pose[3][3] - 1) > 1e-6 ||
      std::isnan(pose[3][0] + pose[3][1] + pose[3][2] + pose[3][3])) {
    fail_usage("a pose's last row must be 0, 0, 0, 1. If the translation is there, transpose the matrix.");
  }
  if (!(abs(determinant(m)) > 1e-9 * length(m.x) * length(m.y) * length(m.z))) {
    fail_usage("a pose is singular: it flattens space. Check that no scale is zero.");
  }
  return affine;
}

Pose to_pose(const Affine3d& affine) {
  Pose pose = kIdentity;
  for (int row = 0; row < 3; ++row)
    pose[row] = {affine.linear.x[row], affine.linear.y[row], affine.linear.z[row], affine.translation[row]};
  return pose;
}

Pose look_at(const Double3& eye, const Double3& target, Axis up) {
  const Vec3d sight = to_vec(target) - to_vec(eye);
  if (!is_finite(sight) || sight == Vec3d{}) fail_usage("eye and target must be finite, and different points.");
  const Mat3d level = frame_from_level(up);
  const Vec3d forward = normalize(sight), sideways = cross(forward, level.z);
  const Vec3d right = normalize(length(sideways) > 1e-9 ? sideways : cross(forward, level.y));
  return to_pose({{right, cross(forward, right), forward}, to_vec(eye)});
}

Camera Camera::pinhole(int width, int height, double fov) {
  check(Shot{.size = {width, height}, .fov = fov});
  const double focal = width / 2.0 / std::tan(radians(fov) / 2);
  return {Projection::pinhole, width, height, focal, focal, width / 2.0, height / 2.0};
}

Camera Camera::orthographic(int width, int height, double view_width) {
  check(Shot{.size = {width, height}, .view_width = view_width});
  return {Projection::orthographic, width, height, width / view_width, width / view_width, width / 2.0, height / 2.0};
}

Lens to_lens(const Camera& camera, int supersample) {
  constexpr std::int64_t kMostSamples = std::int64_t{1} << 28;
  const std::int64_t width = std::int64_t{camera.width} * supersample,
                     height = std::int64_t{camera.height} * supersample;
  if (min(width, height) < 1 || max(width, height) > Camera::kLargestSide || width * height > kMostSamples) {
    fail_usage("a picture of {} x {} samples is out of range: each side must be 1 to {}, supersampling included.",
               width, height, Camera::kLargestSide);
  }
  const auto is_usable = [](double value) { return value >= 1e-12 && value <= 1e15; };
  if (!is_usable(camera.fx) || !is_usable(camera.fy) || !(abs(camera.cx) + abs(camera.cy) < 1e9)) {
    fail_usage("a camera's fx and fy must be positive, and its cx and cy finite.");
  }
  if (!is_usable(camera.near) || !(camera.far > camera.near)) fail_usage("near must be positive, and far beyond it.");
  const auto narrow = [](double value) { return static_cast<float>(value); };
  return {camera.width,
          camera.height,
          {narrow(camera.fx), narrow(camera.fy)},
          {narrow(camera.cx), narrow(camera.cy)},
          narrow(camera.near),
          narrow(min(camera.far, 1e30)),
          camera.projection == Projection::pinhole};
}

}  // namespace scanlight
