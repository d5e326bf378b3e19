// The schedule of triangles on warps: a warp per cluster draws the small ones and queues the rest, in shares of about
// equal size, for a second kernel.
#pragma once

#include "surface/mesh_surface.h"
#include "warp/for_each_draw.h"
#include "warp/share_queue.h"

namespace scanlight {

/// Drops the samples that a material cuts out. The test needs many registers, so passes with no such material get
/// kernels without it.
template <bool WithMasks>
struct MaskedSink {
  AtomicSink sink;
  const Lens& lens;
  const Draw& draw;
  bool masked;

  SL_DEVICE void operator()(bool wanted, int x, int y, float depth_m, int identity) const {
    if (WithMasks && wanted && masked)
      wanted = passes_alpha_mask(lens, draw, Samples<int>{x, y, bit_field(identity, 0, kPrimitiveBits), depth_m});
    // Few triangles lie on a pixel, so reading it first would only make each thread wait.
    if (wanted) sink.likely(x, y, depth_m, identity);
  }
};

template <bool WithMasks>
struct DrawSmallTriangles {
  static constexpr int kMostCandidates = 32, kLeastResident = WithMasks ? 5 : 9;
  static constexpr int kMostPixelsForALane = 256;

  struct Job {
    MeshCluster mesh;
    Draw draw;
    int first_identity;
    bool masked;

    SL_HD Job(const Pass& /*pass*/, const Draw& drawn, int candidate, const Footprint& /*footprint*/)
        : mesh(drawn),
          draw(drawn),
          first_identity(scanlight::first_identity(candidate)),
          masked(WithMasks && has_alpha_mask(drawn)) {}
  };
  struct Scratch {
    Vec3f vertices_m[kMaxClusterVertices];
    Vec2<int> snapped[kMaxClusterVertices];
  };

  VisibilityBuffer visibility;
  ShareQueue queue;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& pass, const Job& job, Scratch& scratch) const {
    const MeshCluster& mesh = job.mesh;
    for (int vertex = group.lane(); vertex < mesh.planes.stride; vertex += kWarpSize) {
      scratch.vertices_m[vertex] = mesh.vertex_m(vertex);
      scratch.snapped[vertex] = project_vertex(pass.lens, scratch.vertices_m[vertex]);
    }
    group.sync_warp();

    const MaskedSink<WithMasks> sink{visibility.sink(job.draw.placement->view), pass.lens, job.draw, job.masked};
    for (int index = group.lane(); index < mesh.planes.triangle_count; index += kWarpSize) {
      const Vec3i corners = mesh.planes.corners(index);
      const SnappedTriangle<int> triangle{scratch.snapped[corners.x], scratch.snapped[corners.y],
                                          scratch.snapped[corners.z]};
      const auto corners_m = [&] {
        return std::array{scratch.vertices_m[corners.x], scratch.vertices_m[corners.y], scratch.vertices_m[corners.z]};
      };
      const int identity = job.first_identity + index;
      if (!draw_small_triangles<kMostPixelsForALane>(pass.lens, pass.window, mesh, true, triangle, corners_m, identity,
                                                     sink))
        continue;
      if (!needs_clipping(triangle)) {
        if (mesh.shows(triangle.signed_area<std::int64_t>()))
          queue.push(identity, triangle.pixels().clipped_to(pass.window));
      } else if (!out_of_view(pass.lens, corners_m())) {
        queue.push(identity, pass.window);
      }
    }
  }
};

template <bool WithMasks>
struct DrawLargeTriangles {
  static constexpr int kThreads = 128;
  struct Shared {};

  Pass pass;
  VisibilityBuffer visibility;
  ShareQueue queue;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& /*shared*/) const {
    queue.for_each(group, kThreads, [&](const Share& share) {
      const Draw draw = pass.draw(candidate_of(share.identity));
      const MeshCluster mesh(draw);
      const Vec3i corners = mesh.planes.corners(bit_field(share.identity, 0, kPrimitiveBits));
      const std::array corners_m{mesh.vertex_m(corners.x), mesh.vertex_m(corners.y), mesh.vertex_m(corners.z)};
      const SnappedTriangle<int> triangle{project_vertex(pass.lens, corners_m[0]),
                                          project_vertex(pass.lens, corners_m[1]),
                                          project_vertex(pass.lens, corners_m[2])};
      const Team<int> team{group.lane() % 8, group.lane() / 8, 8, 4, share.rank, share.teams};
      const MaskedSink<WithMasks> sink{visibility.sink(draw.placement->view), pass.lens, draw, has_alpha_mask(draw)};
      draw_large_triangle(pass.lens, pass.window, mesh, team, corners_m, triangle, share.identity, sink);
    });
  }
};

}  // namespace scanlight
