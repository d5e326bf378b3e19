#include "api/scene_state.h"
#include "base/fail.h"
#include "base/names.h"
#include "io/sensors/camera_files.h"
#include "math/axes.h"
#include "sensor/optics.h"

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

Affine3d sensor_pose(const Pose& pose) {
  const Affine3d affine = to_affine(pose);
  if (!is_rotation(affine.linear))
    fail_usage("a sensor's pose must be a rotation and a translation, with no scale or mirror.");
  return affine;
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
  if (fov > 179) fail_usage("fov cannot be {} for a pinhole: give up to 179, or use the projection fisheye.", fov);
  const double focal = width / 2.0 / std::tan(radians(fov) / 2);
  return {Projection::pinhole, width, height, focal, focal, width / 2.0, height / 2.0};
}

Camera Camera::orthographic(int width, int height, double view_width) {
  check(Shot{.size = {width, height}, .view_width = view_width});
  return {Projection::orthographic, width, height, width / view_width, width / view_width, width / 2.0, height / 2.0};
}

Camera Camera::fisheye(int width, int height, double fov) {
  check(Shot{.size = {width, height}, .fov = fov});
  return {Projection::fisheye, width, height, width / radians(fov), width / radians(fov), width / 2.0, height / 2.0};
}

Camera Camera::equirectangular(int width, int height) {
  check(Shot{.size = {width, height}});
  return {Projection::equirectangular, width,       height,      width / radians(360),
          height / radians(180),       width / 2.0, height / 2.0};
}

Camera Camera::load(const std::filesystem::path& path) { return io::read_calibration(path); }

Camera Camera::of(const Shot& shot) {
  check(shot);
  const auto [width, height] = shot.size;
  if (shot.projection == Projection::orthographic && !shot.view_width)
    fail_usage("an orthographic camera needs view_width.");
  if (shot.calibration && (shot.fx || shot.fy || shot.cx || shot.cy || !shot.distortion.empty()))
    fail_usage("give either calibration, or fx, fy, cx, cy and distortion.");
  Camera camera = shot.calibration                         ? load(*shot.calibration)
                  : shot.view_width                        ? orthographic(width, height, *shot.view_width)
                  : shot.projection == Projection::pinhole ? pinhole(width, height, shot.fov)
                  : shot.projection == Projection::fisheye ? fisheye(width, height, shot.fov)
                                                           : equirectangular(width, height);
  camera.fy = shot.fy.value_or(shot.fx.value_or(camera.fy));
  camera.fx = shot.fx.value_or(camera.fx);
  camera.cx = shot.cx.value_or(camera.cx), camera.cy = shot.cy.value_or(camera.cy);
  camera.near = shot.near.value_or(camera.near), camera.far = shot.far.value_or(camera.far);
  camera.readout = shot.readout;
  if (shot.distortion.size() > camera.distortion.size()) fail_usage("distortion takes at most 8 numbers.");
  std::ranges::copy(shot.distortion, camera.distortion.begin());
  to_lens(camera, 1);
  return camera;
}

std::vector<std::array<double, 2>> Camera::project(std::span<const Double3> points) const {
  to_lens(*this, 1);
  const Optics<double> optics = optics_of(*this);
  std::vector<std::array<double, 2>> pixels(points.size());
  std::ranges::transform(points, pixels.begin(), [&](const Double3& point) {
    if (projection == Projection::orthographic) return std::array{point[0] * fx + cx, point[1] * fy + cy};
    const Vec2<double> pixel = scanlight::project(optics, to_vec(point));
    return std::array{pixel.x, pixel.y};
  });
  return pixels;
}

std::vector<Double3> Camera::directions(std::span<const std::array<double, 2>> pixels) const {
  to_lens(*this, 1);
  const Optics<double> optics = optics_of(*this);
  std::vector<Double3> result(pixels.size());
  std::ranges::transform(pixels, result.begin(), [&](const std::array<double, 2>& pixel) {
    if (projection == Projection::orthographic) return Double3{0, 0, 1};
    const Sight<double> sight = optics.sight(pixel[0], pixel[1]);
    return to_array(sight.direction * (sight.valid ? 1 : std::numeric_limits<double>::quiet_NaN()));
  });
  return result;
}

std::vector<PosedCamera> load_cameras(const std::filesystem::path& path) { return io::read_cameras(path); }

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
  const int coefficients = camera.projection == Projection::pinhole   ? 8
                           : camera.projection == Projection::fisheye ? 4
                                                                      : 0;
  for (int i = 0; i < std::ssize(camera.distortion); ++i) {
    if (!(abs(camera.distortion[i]) <= (i < coefficients ? 1e9 : 0)))
      fail_usage("the distortion of a camera that is {} has {} finite numbers at most.", name_of(camera.projection),
                 coefficients);
  }
  if (!(camera.readout >= 0 && camera.readout <= 10)) fail_usage("readout must be 0 to 10 seconds.");
  if (camera.readout > 0 && camera.projection == Projection::orthographic)
    fail_usage("an orthographic camera has no readout.");
  const auto narrow = [](double value) { return static_cast<float>(value); };
  return {camera.width,
          camera.height,
          {narrow(camera.fx), narrow(camera.fy)},
          {narrow(camera.cx), narrow(camera.cy)},
          narrow(camera.near),
          narrow(min(camera.far, 1e30)),
          camera.projection != Projection::orthographic};
}

}  // namespace scanlight
