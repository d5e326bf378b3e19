#include "occlusion/rooms.h"

#include <algorithm>

namespace scanlight {
namespace {

/// False if `rect` held it already.
bool widen(Rect& rect, const Rect& more) {
  if (more.empty() || (rect.contains(more.x0, more.y0) && rect.contains(more.x1, more.y1))) return false;
  rect = rect.empty()
             ? more
             : Rect{min(rect.x0, more.x0), min(rect.y0, more.y0), max(rect.x1, more.x1), max(rect.y1, more.y1)};
  return true;
}

}  // namespace

Rooms::Rooms(std::span<const Zone> zones) {
  for (const Zone& zone : zones) {
    if (!zone.is_portal) cells_.push_back({zone, inverse(zone.frame)});
  }
  for (const Zone& zone : zones) {
    if (zone.is_portal) add_portal(zone);
  }
}

void Rooms::add_portal(const Zone& zone) {
  Opening portal{zone};
  for (int i = 0; i < std::ssize(cells_); ++i) {
    const Box3d box_m = cells_[i].zone_from_world * zone.frame * Box3d{-zone.half_m, zone.half_m};
    if (max_component(max(box_m.low, -box_m.high) - cells_[i].zone.half_m) > kWallM) continue;
    portal.cells.push_back(i);
    cells_[i].portals.push_back(static_cast<int>(portals_.size()));
  }
  // It leads outside unless there is a cell behind each corner of both its faces.
  const Vec3d& half_m = zone.half_m;
  const int thinnest = half_m.x <= min(half_m.y, half_m.z) ? 0 : half_m.y <= half_m.z ? 1 : 2;
  Vec3d probe_m = half_m * 0.9;
  probe_m[thinnest] = half_m[thinnest] + kWallM;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3d point_m = zone.frame * Box3d{-probe_m, probe_m}.corner(corner);
    portal.leads_outside |=
        std::ranges::none_of(portal.cells, [&](int i) { return cells_[i].outside_m(point_m) <= 0; });
  }
  portals_.push_back(std::move(portal));
}

std::vector<Rect> Rooms::windows(const MapView& view) const {
  const Rect all{0, 0, view.columns() - 1, view.rows() - 1};
  std::vector<Rect> windows(cells_.size() + 1);
  std::vector<int> widened;
  windows.back() = all;
  for (int i = 0; i < std::ssize(cells_); ++i) {
    const double outside_m = cells_[i].outside_m(view.world_from_camera.translation);
    if (outside_m < -view.clearance_m) windows.back() = {};
    if (outside_m < kWallM + view.clearance_m) windows[i] = all, widened.push_back(i);
  }
  Lens from_the_eye = view.lens;
  from_the_eye.near_m = 0;
  while (!widened.empty()) {
    const int from = widened.back();
    widened.pop_back();
    for (const int index : cells_[from].portals) {
      const Opening& portal = portals_[index];
      const Affine3d frame = view.camera_from(portal.zone.frame);
      const CameraBox box{cast<float>(frame.translation), cast<float>(frame.linear * diagonal(portal.zone.half_m)),
                          static_cast<float>(view.margin * (length(frame.translation) + length(portal.zone.half_m)))};
      const Rect pixels = from_the_eye.bound(box, 0).rect;
      if (pixels.empty()) continue;
      const Rect through = pixels.tiles(view.cell_bits, view.cell_bits).clipped_to(windows[from]);
      if (portal.leads_outside) widen(windows.back(), through);
      for (const int cell : portal.cells) {
        if (widen(windows[cell], through)) widened.push_back(cell);
      }
    }
  }
  return windows;
}

void Rooms::draw(const MapView& view, const DepthPyramid::Level& level) const {
  std::fill_n(level.cells.data, level.cells.size, 0.0F);
  const std::vector<Rect> seen = windows(view);
  for_each_cell(seen.back(), [&](int x, int y) { level.at(x, y) = kInfinity; });
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (seen[i].empty()) continue;
    const Affine3d frame = view.camera_from(cells_[i].zone.frame);
    const Vec3d half_m = cells_[i].zone.half_m + Vec3d{kWallM, kWallM, kWallM};
    const Mat3d gradients = normal_matrix(frame.linear);
    std::vector<std::pair<Vec3d, double>> walls;
    for (int side = 0; side < 6; ++side) {
      const Vec3d gradient = std::array{gradients.x, gradients.y, gradients.z}[side / 2] * (side % 2 == 0 ? 1.0 : -1.0);
      walls.emplace_back(normalize(gradient), (dot(gradient, frame.translation) + half_m[side / 2]) / length(gradient));
    }
    for_each_cell(seen[i], [&](int x, int y) {
      double depth_m = kInfinity;
      for (const auto& [normal, offset_m] : walls) depth_m = min(depth_m, view.deepest_before(x, y, normal, offset_m));
      level.at(x, y) = max(level.at(x, y), static_cast<float>(depth_m));
    });
  }
}

}  // namespace scanlight
