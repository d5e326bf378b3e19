#include "bleed/merge.h"

#include <algorithm>

#include "trace/rays.h"

namespace scanlight::bleed {
namespace {

constexpr int kMostOfTriangles = 5, kMostDiscs = 3;
/// In cells: how far light is blended, and how close two layers of triangles are one.
constexpr float kReach = 1.9F, kLayer = 0.02F;

bool is_scanned(const Piece& piece) { return (piece.flags & is_disc) != 0 || piece.is_splat; }

bool lie_together(const Piece& a, const Piece& b, float cell_m) {
  const float cosine = dot(a.normal, b.normal);
  const Vec3f offset_m = b.position_m - a.position_m, normal = b.normal * with_sign_of(1.0F, cosine);
  // This is zero along a curve.
  const float off_m = abs(dot(offset_m, a.normal + normal)) / 2;
  if (is_scanned(a)) return abs(cosine) > 0.75F && off_m < 0.35F * cell_m;
  return abs(cosine) > 0.85F && off_m < kLayer * cell_m + 0.3F * length(offset_m) * length(a.normal - normal);
}

/// The smallest of a few rectangles.
void trim(std::span<const Piece> group, Surfel& surfel) {
  constexpr int kTurns = 6;
  constexpr float kCosine = 0.9659258F, kSine = 0.258819F, kShareOfRadius = 0.8F;
  auto [u, v] = across(surfel.normal);
  for (int i = 0; i < kTurns; ++i, u = u * kCosine + v * kSine, v = cross(surfel.normal, u)) {
    Vec2f half_m;
    for (const Piece& piece : group) {
      const Vec3f offset_m = piece.position_m - surfel.position_m;
      half_m = {max(half_m.x, abs(dot(offset_m, u)) + kShareOfRadius * piece.radius_m),
                max(half_m.y, abs(dot(offset_m, v)) + kShareOfRadius * piece.radius_m)};
    }
    if (half_m.x * half_m.y < surfel.half_sides_m.x * surfel.half_sides_m.y)
      surfel.across = u, surfel.half_sides_m = half_m;
  }
}

Surfel merge(std::span<const Piece> group, float cell_m) {
  const Piece& first = group.front();
  Surfel surfel{.flags = first.flags};
  Vec3f offset_m, normal, albedo, glow;
  float largest_m = 0;
  for (const Piece& piece : group) {
    surfel.area_m2 += piece.area_m2;
    offset_m = fma(piece.position_m - first.position_m, piece.area_m2, offset_m);
    normal = fma(piece.normal, with_sign_of(piece.area_m2, dot(piece.normal, first.normal)), normal);
    albedo = fma(unpack_radiance(piece.albedo), piece.area_m2, albedo);
    glow = fma(unpack_radiance(piece.glow), piece.area_m2, glow);
    largest_m = max(largest_m, piece.radius_m);
  }
  surfel.albedo = pack_radiance(albedo / surfel.area_m2), surfel.glow = pack_radiance(glow / surfel.area_m2);
  const float agreement = length(normal) / surfel.area_m2;
  // Neighbours should face one way, so that their lanes agree on the sides.
  surfel.normal = normalize(normal / surfel.area_m2) * with_sign_of(1.0F, normal[largest_axis(abs(normal))]);
  surfel.position_m = first.position_m + offset_m / surfel.area_m2;

  const auto measure = [&] {
    surfel.thickness_m = surfel.radius_m = 0;
    for (const Piece& piece : group) {
      surfel.thickness_m = max(surfel.thickness_m, abs(dot(piece.position_m - surfel.position_m, surfel.normal)));
      surfel.radius_m = max(surfel.radius_m, length(piece.position_m - surfel.position_m) + piece.radius_m);
    }
  };
  measure();
  const float rounding_m = 4 * rounding_of(surfel.position_m);
  if (!is_scanned(first)) {
    // Its rays must start on the surface. The mean of a curve, or of two parts with a gap, is not on it.
    const Piece& nearest =
        *std::ranges::min_element(group, {}, [&](const Piece& p) { return length(p.position_m - surfel.position_m); });
    if (surfel.thickness_m > 0.2F * kLayer * cell_m ||
        length(nearest.position_m - surfel.position_m) > 0.7F * nearest.radius_m) {
      surfel.position_m = nearest.position_m;
      measure();
    }
    surfel.lift_m = 1.2F * kLayer * cell_m + rounding_m;
    surfel.reach_m = kReach * cell_m;
    return surfel;
  }
  // A disc reaches the corners of its cell, and no farther than its points did. Faint splats make a small one.
  surfel.radius_m = min(surfel.radius_m, max(0.85F * cell_m, largest_m));
  if (first.is_splat) surfel.radius_m = min(max(0.85F * cell_m, 1.35F * largest_m), 0.76F * sqrt(surfel.area_m2));
  if (!first.is_splat && group.size() > 1) trim(group, surfel);
  surfel.area_m2 = min(surfel.area_m2, 1.8F * square(surfel.radius_m));
  surfel.lift_m = surfel.thickness_m + 0.15F * surfel.radius_m + rounding_m;
  surfel.reach_m = kReach * max(cell_m, 1.3F * largest_m);
  if (agreement < 0.95F || surfel.thickness_m > 0.2F * cell_m) surfel.flags |= is_rough;
  return surfel;
}

}  // namespace

void merge_pieces(std::span<Piece> pieces, float cell_m, std::vector<Surfel>& surfels) {
  const std::size_t start = surfels.size();
  int discs = 0, others = 0;
  while (!pieces.empty() && surfels.size() - start < 1 << Branch::kCountBits) {
    std::iter_swap(pieces.begin(), std::ranges::max_element(pieces, {}, &Piece::area_m2));
    const Piece seed = pieces.front();
    const int number = is_scanned(seed) ? ++discs : ++others;
    // The last disc takes all that are left. Triangles that are left keep hiding things, and need no light of their
    // own.
    const bool takes_all = number >= (is_scanned(seed) ? kMostDiscs : kMostOfTriangles + 1);
    const auto rest = std::partition(pieces.begin() + 1, pieces.end(), [&](const Piece& piece) {
      return piece.flags == seed.flags && (takes_all || lie_together(seed, piece, cell_m));
    });
    const Surfel surfel = merge({pieces.begin(), rest}, cell_m);
    if ((is_scanned(seed) || !takes_all) && surfel.area_m2 > 1e-5F * square(cell_m)) surfels.push_back(surfel);
    pieces = {rest, pieces.end()};
  }
}

}  // namespace scanlight::bleed
