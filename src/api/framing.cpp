// Automatic framing: a three-quarter view from above that holds the outline of the bulk of every object.

#include "api/scene_state.h"
#include "math/axes.h"

namespace scanlight {
namespace {

constexpr double kFill = 0.92;  ///< Of the picture.

/// Where an eye that looks along z must stand for points to lie within a slope either side of it, along one axis.
struct Stand {
  double lateral_m, depth_m;
};

Stand stand_for(std::span<const Vec3d> points_m, int axis, double slope) {
  double left = kInfinity, right = kInfinity;
  for (const Vec3d& p : points_m) {
    left = min(left, slope * p.z + p[axis]);
    right = min(right, slope * p.z - p[axis]);
  }
  return {(left - right) / 2, (left + right) / (2 * slope)};
}

/// The nearest eye that sees every point, centred on them. Points and result are in the camera's axes.
Vec3d fit_pinhole(std::span<const Vec3d> points_m, const Camera& camera) {
  const std::array slopes{kFill * camera.cx / camera.fx, kFill * camera.cy / camera.fy};
  Vec3d eye{0, 0, min(stand_for(points_m, 0, slopes[0]).depth_m, stand_for(points_m, 1, slopes[1]).depth_m)};
  for (int axis = 0; axis < 2; ++axis) {
    // Along the axis with room to spare, the tightest slope from that distance gives the middle.
    double tight = 0, loose = slopes[axis];
    for (int i = 0; i < 24; ++i)
      (stand_for(points_m, axis, (tight + loose) / 2).depth_m >= eye.z ? loose : tight) = (tight + loose) / 2;
    eye[axis] = stand_for(points_m, axis, loose).lateral_m;
  }
  return eye;
}

/// The outline about its centre, in the axes of a camera.
struct Seen {
  std::vector<Vec3d> points_m;
  Box3d box_m;

  Seen(std::span<const Vec3d> outline_m, const Vec3d& centre_m, const Mat3d& world_from_camera) {
    for (const Vec3d& p : outline_m) box_m.extend(points_m.emplace_back(transpose(world_from_camera) * (p - centre_m)));
  }
  /// Of an orthographic picture that holds it.
  double width_m(const Shot& shot) const {
    return max(box_m.size().x, box_m.size().y * shot.size[0] / shot.size[1]) / kFill;
  }
};

/// About how large the outline is in a pinhole picture that frames it, from its widths along a few directions.
double picture_area(const Seen& seen, const Camera& camera) {
  constexpr int kDirections = 8;
  const Vec3d eye = fit_pinhole(seen.points_m, camera);
  double log_sum = 0;
  for (int i = 0; i < kDirections; ++i) {
    const Vec3d along{std::cos(radians(180.0 * i / kDirections)), std::sin(radians(180.0 * i / kDirections)), 0};
    double low = kInfinity, high = -kInfinity;
    for (const Vec3d& p : seen.points_m) {
      const double reach = dot(p - eye, along) / (p.z - eye.z);
      low = min(low, reach), high = max(high, reach);
    }
    log_sum += std::log(high - low);
  }
  return std::exp(2 * log_sum / kDirections);
}

/// From the south, where the default sun is, a little to one side; from elsewhere if the scene is then much larger.
Mat3d choose_rotation(std::span<const Vec3d> outline_m, const Vec3d& centre_m, Axis up, const Shot& shot) {
  const Vec3d size_m = Seen(outline_m, centre_m, frame_from_level(up)).box_m.size();
  const double elevation = 38 - 20 * clamp(size_m.z / max(size_m.x, size_m.y), 0.0, 1.0);
  const auto rotation_from = [&](double azimuth) {
    return to_affine(look_at(to_array(direction_from_angles(up, azimuth, elevation)), {}, up)).linear;
  };
  const auto area_from = [&](double azimuth) {
    return picture_area(Seen(outline_m, centre_m, rotation_from(azimuth)),
                        Camera::pinhole(shot.size[0], shot.size[1], min(shot.fov, 179.0)));
  };
  double best = 150;
  for (const double azimuth : {200.0, 115.0, 235.0, 85.0})
    best = area_from(azimuth) > 1.2 * area_from(best) ? azimuth : best;
  return rotation_from(best);
}

}  // namespace

PosedCamera Scene::compose(const Shot& shot) const {
  check(shot);
  const std::scoped_lock lock(*state_->mutex);
  const Axis up = state_->up(state_->settings);
  std::vector<Vec3d> outline_m = state_->outline_m(up);
  Box3d bulk_m;
  for (const Vec3d& point : outline_m) bulk_m.extend(point);
  if (bulk_m.empty()) bulk_m.extend(Vec3d{});
  const Vec3d centre_m = shot.target ? to_vec(*shot.target) : bulk_m.centre();
  if (bulk_m.size() == Vec3d{}) {  // One point has no size to frame.
    for (int i = 0; i < 8; ++i)
      outline_m.push_back(Box3d{bulk_m.low - Vec3d{0.5, 0.5, 0.5}, bulk_m.low + Vec3d{0.5, 0.5, 0.5}}.corner(i));
  }
  // Mirrored about a given target, the outline is framed with that in the middle.
  for (std::size_t i = 0, count = outline_m.size(); shot.target && i < count; ++i)
    outline_m.push_back(centre_m * 2.0 - outline_m[i]);

  const Mat3d rotation = shot.eye ? to_affine(look_at(*shot.eye, to_array(centre_m), up)).linear
                                  : choose_rotation(outline_m, centre_m, up, shot);
  const Seen seen(outline_m, centre_m, rotation);
  const double size_m = length(seen.box_m.size());
  const bool orthographic = shot.projection == Projection::orthographic || shot.view_width;
  Shot sized = shot;
  if (orthographic) sized.view_width = shot.view_width.value_or(max(seen.width_m(shot), 1e-9));
  sized.near = shot.near.value_or(clamp(size_m / 100, 1e-9, Camera{}.near));
  const Camera camera = Camera::of(sized);
  if (shot.eye) return {camera, to_pose({rotation, to_vec(*shot.eye)})};

  Vec3d eye = orthographic ? seen.box_m.centre() : fit_pinhole(seen.points_m, camera);
  eye.z = min(eye.z, seen.box_m.low.z - size_m * (orthographic ? 1 : 0.05));
  if (shot.target) eye.x = eye.y = 0;
  return {camera, to_pose({rotation, centre_m + rotation * eye})};
}

}  // namespace scanlight
