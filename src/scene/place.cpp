#include "scene/place.h"

#include "math/axes.h"

namespace scanlight {

View make_view(const World& world, const Affine3d& world_from_camera, float pixel_error) {
  const Mat3d camera_from_world = transpose(world_from_camera.linear);
  const double height_per_m = 1 / max(world.highest_m - world.lowest_m, 1e-6);
  return {
      .up = cast<float>(camera_from_world * world.up),
      .towards_sun = cast<float>(camera_from_world * world.towards_sun),
      .eye_height = static_cast<float>((dot(world_from_camera.translation, world.up) - world.lowest_m) * height_per_m),
      .height_per_m = static_cast<float>(height_per_m),
      .pixel_error = pixel_error};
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
