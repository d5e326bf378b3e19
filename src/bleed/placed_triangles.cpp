#include "bleed/placed_triangles.h"

#include "bleed/cut.h"
#include "bleed/polygon.h"

namespace scanlight::bleed {
namespace {

/// False if it has no area.
bool set_shape(Triangle& triangle) {
  const auto& [a, b, c] = triangle.corners_m;
  const Vec3d edge1_m = cast<double>(b - a), edge2_m = cast<double>(c - a), normal = cross(edge1_m, edge2_m);
  const double squared = dot(normal, normal);
  if (!(squared > 1e-36)) return false;
  Shape& shape = triangle.shape;
  shape.corner_m = a, shape.normal = cast<float>(normalize(normal));
  shape.gradient1 = cast<float>(cross(edge2_m, normal) / squared);
  shape.gradient2 = cast<float>(cross(normal, edge1_m) / squared);
  shape.area_m2 = static_cast<float>(std::sqrt(squared) / 2);
  const float slack_m = rounding_of(max(abs(a), max(abs(b), abs(c)))) * 2;
  shape.margin = min(slack_m * (length(shape.gradient1) + length(shape.gradient2)), 0.02F);
  const Vec2f* const uvs = triangle.coat.uvs;
  const float uv_area = (uvs[1].x - uvs[0].x) * (uvs[2].y - uvs[0].y) - (uvs[2].x - uvs[0].x) * (uvs[1].y - uvs[0].y);
  triangle.coat.uv_per_m = sqrt(abs(uv_area) / 2 / shape.area_m2);
  return true;
}

}  // namespace

void for_each_triangle(const Subject& subject, const Vec3d& origin_m, const Cluster& cluster, const Word* words,
                       Triangle triangle, const std::function<void(const Triangle&)>& visit) {
  const Instance& instance = subject.instance;
  const MeshPlanes planes(cluster, words);
  const Affine3d to_field = field_from_offset(instance, cluster, origin_m);
  const Mat3f for_normals = cast<float>(normal_matrix(instance.world_from_asset.linear));
  const ClipRegion<float> clip = clip_of(instance, cluster);
  const bool is_cut = kept_of(instance.appearance.clip, cluster) == Kept::some,
             mirrors = determinant(to_field.linear) < 0;
  for (int i = 0; i < cluster.count; ++i) {
    const Vec3i vertices = planes.corners(i);
    // The corners of what is kept are weights of the triangle's.
    const auto mixed = [&](const Vec3f& weights, const auto& at) {
      return at(vertices.x) * weights.x + at(vertices.y) * weights.y + at(vertices.z) * weights.z;
    };
    const auto offset = [&](int vertex) { return cast<double>(planes.offset(vertex)); };
    Polygon kept{3, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    if (is_cut)
      kept =
          kept.within(clip.low, clip.high, [&](const Vec3f& w) { return clip.axes * cast<float>(mixed(w, offset)); });
    for (int fan = 1; fan + 1 < kept.count; ++fan) {
      for (int k = 0; k < 3; ++k) {
        const Vec3f& w = kept.corners[k == 0 ? 0 : (k == 1) != mirrors ? fan : fan + 1];
        triangle.corners_m[k] = cast<float>(to_field * mixed(w, offset));
        if (planes.has(has_uvs)) {
          const Vec3f uv = mixed(w, [&](int vertex) { return Vec3f{planes.uv(vertex).x, planes.uv(vertex).y, 0}; });
          triangle.coat.uvs[k] = {uv.x, uv.y};
        }
        const int nearest = vertices[largest_axis(w)];
        if (planes.has(has_vertex_normals))
          triangle.coat.normals[k] = pack_direction<16>(for_normals * planes.normal(nearest));
        if (planes.has(has_vertex_colors)) triangle.coat.colors[k] = fetch(planes.colors(), nearest);
      }
      if (set_shape(triangle)) visit(triangle);
    }
  }
}

}  // namespace scanlight::bleed
