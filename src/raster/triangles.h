// Triangles to samples. A small triangle takes one lane; a large one takes a team of lanes, a pixel each.
#pragma once

#include "format/material_table.h"
#include "format/mesh_planes.h"
#include "raster/clip.h"
#include "raster/edges.h"
#include "raster/visibility.h"
#include "scene/pass.h"

namespace scanlight {

/// One cluster of triangles, ready to transform.
struct MeshCluster {
  MeshPlanes<const Word> planes;
  Affine3f camera_from_grid;
  Vec3i origin;     ///< From the anchor; a mesh's grid is small enough for 32 bits.
  int hidden_sign;  ///< The sign of the area of a triangle that shows its back, or 0 if backs are drawn.

  SL_HD explicit MeshCluster(const Draw& draw)
      : planes(*draw.cluster, draw.words),
        camera_from_grid(draw.placement->camera_from_grid),
        origin(cast<std::int32_t>(draw.cluster->origin - draw.placement->anchor)),
        hidden_sign(draw.shows_backs()         ? 0
                    : draw.placement->mirrored ? -1
                                               : 1) {}

  /// The sum is in integers, so that a vertex has the same bits in every cluster that holds it.
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> vertex_m(const Index& vertex) const {
    return cast<FloatOf<Index>>(camera_from_grid) *
           to_float(planes.offset(among(vertex, planes.stride)) + cast<IntOf<Index>>(origin));
  }

  template <class T>
  SL_HD auto shows(const T& signed_area) const {
    return hidden_sign == 0 ? signed_area != 0 : hidden_sign > 0 ? signed_area < 0 : signed_area > 0;
  }
};

/// Stands for the x of a vertex that is nearer than the near plane or beyond the guard band.
inline constexpr int kNeedsClipping = -(1 << 29);

template <class F>
SL_HD Vec2<IntOf<F>> project_vertex(const Lens& lens, const Vec3<F>& vertex_m) {
  const Vec2<F> pixel = lens.project(vertex_m);
  const MaskOf<F> usable = vertex_m.z >= lens.near_m && max(abs(pixel.x), abs(pixel.y)) <= kGuardBandPx;
  const Vec2<IntOf<F>> snapped = snap(pixel);
  return {select(usable, snapped.x, IntOf<F>(kNeedsClipping)), select(usable, snapped.y, IntOf<F>(0))};
}

template <class I>
SL_HD MaskOf<I> needs_clipping(const SnappedTriangle<I>& triangle) {
  return min(triangle.a.x, min(triangle.b.x, triangle.c.x)) == kNeedsClipping;
}

/// Depth comes from the triangle's true plane: snapping would tilt it by millimetres at grazing angles.
template <class F>
struct DepthPlane {
  F per_x, per_y, at_centre;  ///< Of nearness, per pixel from the principal point.
  F least_m, most_m;

  template <class Source>
  SL_HD static DepthPlane through(const Lens& lens, const Vec3<Source>& a, const Vec3<Source>& b,
                                  const Vec3<Source>& c) {
    const Vec3<Source> normal = cross(b - a, c - a);
    const Source distance = dot(normal, a);
    const Source scale = Source(1) / (lens.perspective ? distance : normal.z);
    return {F(normal.x * scale * reciprocal(lens.focal.x)), F(normal.y * scale * reciprocal(lens.focal.y)),
            F((lens.perspective ? normal.z : -distance) * scale), F(max(min(a.z, min(b.z, c.z)), Source(lens.near_m))),
            F(max(a.z, max(b.z, c.z)))};
  }

  SL_HD F depth_m(const Lens& lens, const IntOf<F>& x, const IntOf<F>& y) const {
    const F nearness =
        fma(per_x, to_float(x) + (0.5F - lens.centre.x), fma(per_y, to_float(y) + (0.5F - lens.centre.y), at_centre));
    return clamp(lens.nearness(nearness), least_m, most_m);
  }
};

/// Sorts triangles by size and draws those whose bounds have up to MostPixels. `corners_m()` gives the three vertices,
/// and is called only if something is drawn. Returns which lanes are left for draw_large_triangle.
template <int MostPixels, class I, class Corners, class Sink>
SL_HD MaskOf<I> draw_small_triangles(const Lens& lens, const Rect& window, const MeshCluster& mesh, MaskOf<I> active,
                                     const SnappedTriangle<I>& triangle, const Corners& corners_m, const I& identity,
                                     Sink& sink) {
  using F = FloatOf<I>;
  const RectOf<I> whole = triangle.pixels(), rect = whole.clipped_to(window);
  const MaskOf<I> clipped = needs_clipping(triangle);
  active = active && (clipped || !rect.empty());
  if (!any(active)) return active;
  const MaskOf<I> small = !clipped && min(whole.width(), I(1024)) * min(whole.height(), I(1024)) <= MostPixels;
  const MaskOf<I> large = active && !small;
  active = active && small;
  if (!any(active)) return large;
  const I area = triangle.template signed_area<I>();
  active = active && mesh.shows(area);
  if (!any(active)) return large;

  const Edges<I> edges = make_edges<I>(triangle, area < 0, rect.x0, rect.y0);
  const std::array<Vec3<F>, 3> corners = corners_m();
  const auto plane = DepthPlane<F>::through(lens, corners[0], corners[1], corners[2]);
  walk_pixels(active, rect, [&](const MaskOf<I>& walking, const I& x, const I& y) {
    const MaskOf<I> covered = walking && edges.covers(x - rect.x0, y - rect.y0);
    if (!any(covered)) return;
    const F depth_m = plane.depth_m(lens, x, y);
    sink(covered && depth_m <= lens.far_m, x, y, depth_m, identity);
  });
  return large;
}

/// Lanes laid out as a small rectangle of pixels. Several teams may share a triangle: each takes one block in `teams`.
template <class I>
struct Team {
  I x, y;
  int width, height;
  int rank = 0, teams = 1;
};

template <class I, class Sink>
SL_HD void fill_triangle(const Lens& lens, const Rect& window, const MeshCluster& mesh, const Team<I>& team,
                         const SnappedTriangle<int>& triangle, const DepthPlane<FloatOf<I>>& plane, int identity,
                         Sink& sink) {
  constexpr int kBlock = 32;  // Within a block an edge's value changes by under 2^30.
  const Rect rect = triangle.pixels().clipped_to(window);
  const auto area = triangle.signed_area<std::int64_t>();
  if (rect.empty() || !mesh.shows(area)) return;
  const Edges<std::int64_t> wide = make_edges<std::int64_t>(triangle, area < 0, rect.x0, rect.y0);

  const int columns = ceil_div(rect.width(), kBlock), blocks = columns * ceil_div(rect.height(), kBlock);
  for (int block = team.rank; block < blocks; block += team.teams) {
    const int x0 = rect.x0 + block % columns * kBlock, y0 = rect.y0 + block / columns * kBlock;
    const int width = min(kBlock, rect.x1 - x0 + 1), height = min(kBlock, rect.y1 - y0 + 1);
    Edges<I> edges;
    bool outside = false;
    SL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const auto step_x = static_cast<int>(wide.edge[i].step_x), step_y = static_cast<int>(wide.edge[i].step_y);
      const auto value = static_cast<int>(clamp(wide.edge[i].at(x0 - rect.x0, y0 - rect.y0), -(1 << 30), 1 << 30));
      outside = outside || value + max(step_x, 0) * (width - 1) + max(step_y, 0) * (height - 1) < 0;
      edges.edge[i] = {step_x, step_y, value};
    }
    for (int row = 0; row < height && !outside; row += team.height) {
      for (int column = 0; column < width; column += team.width) {
        const I dx = team.x + column, dy = team.y + row;
        const MaskOf<I> covered = dx < width && dy < height && edges.covers(dx, dy);
        if (!any(covered)) continue;
        const FloatOf<I> depth_m = plane.depth_m(lens, dx + x0, dy + y0);
        sink(covered && depth_m <= lens.far_m, dx + x0, dy + y0, depth_m, I(identity));
      }
    }
  }
}

/// Draws a triangle of any size, clipping it if need be.
template <class I, class Sink>
SL_HD void draw_large_triangle(const Lens& lens, const Rect& window, const MeshCluster& mesh, const Team<I>& team,
                               const std::array<Vec3f, 3>& corners_m, const SnappedTriangle<int>& triangle,
                               int identity, Sink& sink) {
  const auto plane = DepthPlane<FloatOf<I>>::through(lens, corners_m[0], corners_m[1], corners_m[2]);
  ClippedPolygon polygon{{triangle.a, triangle.b, triangle.c}, 3};
  if (needs_clipping(triangle)) polygon = clip_triangle(lens, corners_m);
  for (int i = 2; i < polygon.count; ++i) {
    fill_triangle(lens, window, mesh, team, {polygon.corners[0], polygon.corners[i - 1], polygon.corners[i]}, plane,
                  identity, sink);
  }
}

}  // namespace scanlight
