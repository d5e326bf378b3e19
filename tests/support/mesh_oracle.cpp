#include "support/mesh_oracle.h"

#include <embree4/rtcore.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "support/shapes.h"

namespace scanlight::test {
namespace {

using Corners = std::array<Vec3d, 3>;

std::vector<Corners> triangles_of(std::span<const Mesh> meshes) {
  std::vector<Corners> all;
  for (const Mesh& mesh : meshes) {
    for (const auto& [a, b, c] : mesh.triangles)
      all.push_back({to_vec(mesh.positions[a]), to_vec(mesh.positions[b]), to_vec(mesh.positions[c])});
  }
  return all;
}

double area_of(const Corners& c) { return length(cross(c[1] - c[0], c[2] - c[0])) / 2; }

/// The least of the distances to the three edges and, by the normal equations, to the inside.
double distance_to(const Corners& c, const Vec3d& p) {
  double least = kInfinity;
  for (int i = 0; i < 3; ++i) {
    const Vec3d edge = c[(i + 1) % 3] - c[i];
    least = min(least, length(c[i] + edge * clamp(dot(p - c[i], edge) / dot(edge, edge), 0, 1) - p));
  }
  const Vec3d e = c[1] - c[0], f = c[2] - c[0], d = p - c[0];
  const double determinant = dot(e, e) * dot(f, f) - square(dot(e, f));
  const double u = (dot(d, e) * dot(f, f) - dot(d, f) * dot(e, f)) / determinant;
  const double v = (dot(d, f) * dot(e, e) - dot(d, e) * dot(e, f)) / determinant;
  return u >= 0 && v >= 0 && u + v <= 1 ? min(least, length(e * u + f * v - d)) : least;
}

double one_way_m(std::span<const Mesh> from, std::span<const Mesh> to, std::size_t count) {
  constexpr std::size_t kRun = 4096;
  const MeshOracle oracle(to);
  const std::vector<Vec3d> samples_m = sample_densely(from, count);
  std::vector<double> largest_m(ceil_div(samples_m.size(), kRun));
  tbb::parallel_for(std::size_t{0}, largest_m.size(), [&](std::size_t i) {
    largest_m[i] =
        oracle.largest_distance_m(std::span(samples_m).subspan(i * kRun, min(kRun, samples_m.size() - i * kRun)));
  });
  return std::ranges::max(largest_m);
}

}  // namespace

MeshOracle::MeshOracle(std::span<const Mesh> meshes) : triangles_m_(triangles_of(meshes)) {
  Box3d box;
  for (const Corners& corners : triangles_m_) box.extend(corners[0]);
  centre_m_ = box.centre();
  RTCDevice device = rtcNewDevice(nullptr);
  RTCScene scene = rtcNewScene(device);
  scene_ = {scene, [device](RTCScene owned) { rtcReleaseScene(owned), rtcReleaseDevice(device); }};
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  const std::size_t count = triangles_m_.size();
  auto* vertices = static_cast<Vec3f*>(
      rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3f), 3 * count));
  auto* indices = static_cast<unsigned*>(
      rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), count));
  for (unsigned i = 0; i < 3 * count; ++i) {
    Vec3d& corner_m = triangles_m_[i / 3][i % 3];
    corner_m = corner_m - centre_m_;
    vertices[i] = cast<float>(corner_m), indices[i] = i;
  }
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
  rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
  rtcCommitScene(scene);
}

double MeshOracle::largest_distance_m(std::span<const Vec3d> points_m) const {
  // A point with any triangle within the largest distance so far cannot raise it, so its search ends there.
  struct Search {
    const std::vector<Corners>& triangles_m;
    Vec3d point_m;
    double least_m = 0, largest_m = 0;
    unsigned nearest = 0;

    float radius_m() const {
      return least_m <= largest_m ? 0 : static_cast<float>(least_m * 1.001 + 1e-6 * length(point_m));
    }
  } search{triangles_m_};
  const auto visit = [](RTCPointQueryFunctionArguments* arguments) {
    Search& own = *static_cast<Search*>(arguments->userPtr);
    if (own.least_m <= own.largest_m) return false;
    const double distance_m = distance_to(own.triangles_m[arguments->primID], own.point_m);
    if (distance_m >= own.least_m) return false;
    own.least_m = distance_m, own.nearest = arguments->primID;
    arguments->query->radius = own.radius_m();
    return true;
  };
  for (const Vec3d& point_m : points_m) {
    search.point_m = point_m - centre_m_;
    search.least_m = distance_to(triangles_m_[search.nearest], search.point_m);
    if (search.least_m <= search.largest_m) continue;
    const Vec3f p = cast<float>(search.point_m);
    RTCPointQuery query{p.x, p.y, p.z, 0, search.radius_m()};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(static_cast<RTCScene>(scene_.get()), &query, &context, visit, &search);
    search.largest_m = max(search.largest_m, search.least_m);
  }
  return search.largest_m;
}

double MeshOracle::range_m(const Vec3d& origin_m, const Vec3d& direction) const {
  const Vec3f o = cast<float>(origin_m - centre_m_), d = cast<float>(direction);
  RTCRayHit query{.ray = {o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, kInfinity, ~0U},
                  .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
  rtcIntersect1(static_cast<RTCScene>(scene_.get()), &query);
  return query.ray.tfar;
}

std::vector<Vec3d> sample_densely(std::span<const Mesh> meshes, std::size_t count) {
  const std::vector<Corners> triangles = triangles_of(meshes);
  double area = 1e-300;
  for (const Corners& corners : triangles) area += area_of(corners);
  Random random(1);
  std::vector<Vec3d> samples;
  for (const Corners& c : triangles) {
    for (int i = 0; i < 3; ++i) samples.insert(samples.end(), {c[i], (c[i] + c[(i + 1) % 3]) / 2.0});
    samples.push_back((c[0] + c[1] + c[2]) / 3.0);
    for (int i = static_cast<int>(area_of(c) / area * static_cast<double>(count) + random.uniform()); i > 0; --i) {
      const Vec3d on_edge = c[i % 3] + (c[(i + 1) % 3] - c[i % 3]) * random.uniform(), &across = c[(i + 2) % 3];
      samples.push_back(i % 2 == 0 ? on_edge : across + (on_edge - across) * std::sqrt(random.uniform()));
    }
  }
  return samples;
}

double sampled_deviation_m(std::span<const Mesh> a, std::span<const Mesh> b, std::size_t count) {
  return max(one_way_m(a, b, count), one_way_m(b, a, count));
}

}  // namespace scanlight::test
