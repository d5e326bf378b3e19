#include "scene/place.h"

#include "math/axes.h"

namespace scanlight {

View make_view(const World& world, const Affine3d& world_from_camera, float pixel_error) {
  const Mat3d camera_from_world = transpose(world_from_camera.linear);
  const double height_per_m = 1 / max(world.highest_m - world.lowest_m, 1e-6);
  return {
      .up = cast<float>(camera_from_world * world.up),
      .north = cast<float>(camera_from_world * world.north),
      .towards_sun = cast<float>(camera_from_world * world.towards_sun),
      .eye_height = static_cast<float>((dot(world_from_camera.translation, world.up) - world.lowest_m) * height_per_m),
      .height_per_m = static_cast<float>(height_per_m),
      .pixel_error = pixel_error,
      .above_fill_m = static_cast<float>(dot(world_from_camera.translation, world.up) - world.fill_below_m),
      .world_from_camera = cast<float>(world_from_camera.linear)};
}

Light transformed(Light light, const Affine3d& new_from_old) {
  light.position = to_array(new_from_old * to_vec(light.position));
  light.direction = to_array(normalize(new_from_old.linear * to_vec(light.direction)));
  return light;
}

Lamp make_lamp(const Light& light, const Affine3d& world_from_camera) {
  const Light seen = transformed(light, inverse(world_from_camera));
  Lamp lamp{.position_m = cast<float>(to_vec(seen.position)),
            .direction = cast<float>(to_vec(seen.direction)),
            .color = cast<float>(to_vec(light.color) * (light.intensity / std::numbers::pi)),
            .per_range_squared = light.range ? static_cast<float>(1 / square(*light.range)) : 0,
            .distant = light.type == LightType::directional};
  if (light.type == LightType::spot) {
    const double outer = std::cos(radians(light.outer_angle));
    lamp.cone_scale = static_cast<float>(1 / max(std::cos(radians(light.inner_angle)) - outer, 1e-3));
    lamp.cone_offset = static_cast<float>(-outer * lamp.cone_scale);
  }
  return lamp;
}

CameraBox box_in_camera(const ObjectTree::Bounds& bounds, const Affine3d& world_from_camera) {
  const Mat3d camera_from_world = transpose(world_from_camera.linear);
  const Vec3d centre_m = bounds.box_m.centre() - world_from_camera.translation, size_m = bounds.box_m.size();
  return {cast<float>(camera_from_world * centre_m), cast<float>(camera_from_world * diagonal(size_m / 2.0)),
          static_cast<float>(1.001 * bounds.reach_m + 2e-5 * (length(centre_m) + length(size_m)))};
}

Placement place(const Instance& instance, const Affine3d& world_from_camera) {
  const AssetInfo& info = instance.asset->info();
  const Mat3d camera_from_asset = transpose(world_from_camera.linear) * instance.world_from_asset.linear;
  const Vec3d eye_m = inverse(instance.world_from_asset.linear) *
                      (world_from_camera.translation - instance.world_from_asset.translation);
  const Vec3l anchor = info.grid.nearest(min(max(eye_m, info.bounds_m.low), info.bounds_m.high));
  const Vec3d origin_from_eye_m = info.grid.origin_m - eye_m;
  const Vec3d anchor_from_eye_m = origin_from_eye_m + info.grid.step_m * cast<double>(anchor);
  return {.anchor = anchor,
          .camera_from_grid = cast<float>(
              Affine3d{camera_from_asset * diagonal(info.grid.step_m), camera_from_asset * anchor_from_eye_m}),
          .camera_from_asset = cast<float>(Affine3d{camera_from_asset, camera_from_asset * origin_from_eye_m}),
          .asset_from_camera = cast<float>(inverse(camera_from_asset)),
          .stretch = static_cast<float>(largest_stretch(instance.world_from_asset.linear)),
          .mirrored = determinant(camera_from_asset) < 0};
}

}  // namespace scanlight
