// The schedule of triangles on warps: a warp per cluster draws the small ones and queues the rest, in shares of about
// equal size, for a second kernel.
#pragma once

#include "lod/for_each_draw.h"
#include "raster/triangles.h"

namespace scanlight {

struct TriangleShare {
  int identity;
  std::uint16_t rank, teams;
};

struct TriangleQueue {
  Span<TriangleShare> shares;
  std::uint32_t* count;  ///< May exceed the queue's size; the host then grows it and draws again.
};

struct DrawSmallTriangles {
  static constexpr int kMostCandidates = 32;
  static constexpr int kMostPixelsForALane = 256;

  struct Job {
    MeshCluster mesh;
    int view, first_identity;

    SL_HD Job(const Pass& /*pass*/, const Draw& draw, int candidate, const Footprint& /*footprint*/)
        : mesh(draw), view(draw.placement->view), first_identity(scanlight::first_identity(candidate)) {}
  };
  struct Scratch {
    Vec3f vertices_m[kMaxClusterVertices];
    Vec2<int> snapped[kMaxClusterVertices];
  };

  VisibilityBuffer visibility;
  TriangleQueue queue;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& pass, const Job& job, Scratch& scratch) const {
    const MeshCluster& mesh = job.mesh;
    for (int vertex = group.lane(); vertex < mesh.planes.stride; vertex += kWarpSize) {
      scratch.vertices_m[vertex] = mesh.vertex_m(vertex);
      scratch.snapped[vertex] = project_vertex(pass.lens, scratch.vertices_m[vertex]);
    }
    group.sync_warp();

    const AtomicSink sink = visibility.sink(job.view);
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
          enqueue(identity, triangle.pixels().clipped_to(pass.window));
      } else if (!out_of_view(pass.lens, corners_m())) {
        enqueue(identity, pass.window);
      }
    }
  }

 private:
  SL_DEVICE void enqueue(int identity, const Rect& rect) const {
    constexpr int kPixelsPerShare = 4096, kMostShares = 256;
    const auto teams = static_cast<std::uint16_t>(min(ceil_div(rect.area(), kPixelsPerShare), kMostShares));
    const std::uint32_t first = teams == 1 ? take_ticket(*queue.count) : atomic_add(*queue.count, teams);
    for (std::uint16_t rank = 0; rank < teams && first + rank < queue.shares.size; ++rank) {
      queue.shares[first + rank] = {identity, rank, teams};
    }
  }
};

struct DrawLargeTriangles {
  static constexpr int kThreads = 128;
  struct Shared {};

  Pass pass;
  VisibilityBuffer visibility;
  TriangleQueue queue;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& /*shared*/) const {
    constexpr int kWarps = kThreads / kWarpSize;
    const std::int64_t count = min<std::int64_t>(*queue.count, queue.shares.size);
    for (std::int64_t i = group.index() * kWarps + group.warp(); i < count; i += group.count() * kWarps) {
      const TriangleShare share = queue.shares[i];
      const Draw draw = pass.draw(candidate_of(share.identity));
      const MeshCluster mesh(draw);
      const Vec3i corners = mesh.planes.corners(bit_field(share.identity, 0, kPrimitiveBits));
      const std::array corners_m{mesh.vertex_m(corners.x), mesh.vertex_m(corners.y), mesh.vertex_m(corners.z)};
      const SnappedTriangle<int> triangle{project_vertex(pass.lens, corners_m[0]),
                                          project_vertex(pass.lens, corners_m[1]),
                                          project_vertex(pass.lens, corners_m[2])};
      const Team<int> team{group.lane() % 8, group.lane() / 8, 8, 4, share.rank, share.teams};
      const AtomicSink sink = visibility.sink(draw.placement->view);
      draw_large_triangle(pass.lens, pass.window, mesh, team, corners_m, triangle, share.identity, sink);
    }
  }
};

}  // namespace scanlight
