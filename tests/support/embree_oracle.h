// Embree, as an independent answer to where rays meet a mesh.
#pragma once

#include <embree4/rtcore.h>
#include <scanlight/data.h>

#include <algorithm>
#include <span>

#include "math/vec.h"

namespace scanlight::test {

class EmbreeOracle {
 public:
  struct Hit {
    double range_m;  ///< Infinite for none.
    Vec3d normal;
  };

  /// Embree has only float32, so it works from `origin_m`.
  EmbreeOracle(const Mesh& mesh, const Vec3d& origin_m) : origin_m_(origin_m) {
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    auto* const vertices = static_cast<Vec3f*>(rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3f), mesh.positions.size()));
    std::ranges::transform(mesh.positions, vertices,
                           [&](const Double3& p) { return cast<float>(to_vec(p) - origin_m); });
    std::ranges::copy(mesh.triangles,
                      static_cast<std::array<std::uint32_t, 3>*>(rtcSetNewGeometryBuffer(
                          geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, mesh.triangles.size())));
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene_.get(), geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene_.get());
  }

  /// The direction is of unit length.
  Hit cast_ray(const Vec3d& from_m, const Vec3d& direction) const {
    const Vec3f o = cast<float>(from_m - origin_m_), d = cast<float>(direction);
    RTCRayHit query{{o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, kInfinity, ~0U}, {.geomID = RTC_INVALID_GEOMETRY_ID}};
    rtcIntersect1(scene_.get(), &query);
    return {query.ray.tfar, normalize(Vec3d{query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z})};
  }

  /// The directions are three planes as long as `ranges_m`, a multiple of 16. A miss has the range `far_m`.
  void cast_packets(const Vec3d& from_m, std::span<const float> directions, float far_m,
                    std::span<float> ranges_m) const {
    constexpr int kWidth = 16;
    const Vec3f o = cast<float>(from_m - origin_m_);
    alignas(64) std::array<int, kWidth> valid;
    valid.fill(-1);
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    for (std::size_t first = 0, size = ranges_m.size(); first < size; first += kWidth) {
      RTCRayHit16 query;
      RTCRay16& r = query.ray;
      for (int i = 0; i < kWidth; ++i) {
        r.org_x[i] = o.x, r.org_y[i] = o.y, r.org_z[i] = o.z, r.tnear[i] = 0, r.tfar[i] = far_m, r.time[i] = 0;
        r.dir_x[i] = directions[first + i], r.dir_y[i] = directions[size + first + i],
        r.dir_z[i] = directions[2 * size + first + i];
        r.mask[i] = ~0U, r.flags[i] = 0, query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
      }
      rtcIntersect16(valid.data(), scene_.get(), &query, &arguments);
      std::copy_n(r.tfar, kWidth, &ranges_m[first]);
    }
  }

 private:
  Vec3d origin_m_;
  std::shared_ptr<RTCDeviceTy> device_{rtcNewDevice("threads=1"), rtcReleaseDevice};
  std::shared_ptr<RTCSceneTy> scene_{rtcNewScene(device_.get()), rtcReleaseScene};
};

}  // namespace scanlight::test
