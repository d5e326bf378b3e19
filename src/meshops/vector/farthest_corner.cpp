// A lane per corner, in float64, since this distance is part of the proofs.

#include "math/simd.h"
#include "meshops/cover.h"

namespace scanlight::SL_VECTOR_TARGET {

meshops::Farthest find_farthest(const meshops::Piece& piece, const meshops::Triangle& triangle) {
  using Doubles = Simd<double>;
  constexpr auto kTag = Doubles::kTag;
  meshops::Farthest farthest;
  for (int first = 0; first < piece.count; first += hn::MaxLanes(kTag)) {
    const Vec3<Doubles> point{hn::LoadU(kTag, &piece.x[first]), hn::LoadU(kTag, &piece.y[first]),
                              hn::LoadU(kTag, &piece.z[first])};
    Doubles to_edges = double{kInfinity}, beyond = triangle.has_plane() ? 0.0 : 1.0;
    SL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Vec3<Doubles> edge = cast<Doubles>(triangle.edge(i)), from = point - cast<Doubles>(triangle.corner(i));
      const Doubles along = dot(from, edge) * Doubles(1 / max(meshops::length_squared(triangle.edge(i)), 1e-200));
      const Vec3<Doubles> off = fma(edge, -clamp(along, Doubles(0.0), Doubles(1.0)), from);
      to_edges = min(to_edges, dot(off, off));
      beyond = max(beyond, dot(from, cast<Doubles>(triangle.outward(i))));
    }
    const Doubles to_plane = square(dot(point - cast<Doubles>(triangle.corner(0)), cast<Doubles>(triangle.normal()))) *
                             Doubles(triangle.per_normal_squared());
    const auto squared =
        hn::IfThenElseZero(hn::FirstN(kTag, piece.count - first),
                           hn::IfThenElse(hn::Gt(beyond.raw, hn::Zero(kTag)), to_edges.raw, to_plane.raw));
    if (const double most = hn::ReduceMax(kTag, squared); most > farthest.distance_m2)
      farthest = {first + static_cast<int>(hn::FindKnownFirstTrue(kTag, hn::Eq(squared, hn::Set(kTag, most)))), most};
  }
  return farthest;
}

}  // namespace scanlight::SL_VECTOR_TARGET
