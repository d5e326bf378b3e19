// Finds the walls that stand on or near each receiver, so that its light is not used on their other side.
#pragma once

#include "bleed/rays.h"
#include "bleed/receiver.h"
#include "trace/rays.h"

namespace scanlight::bleed {

/// Sends rays along the surface, as far as the receiver's light reaches.
struct FindFences : OverReceivers {
  Field field;
  Span<Fences> fences;

  template <class Index>
  SL_HD void operator()(const Index& x, int row, int /*layer*/) const {
    using F = FloatOf<Index>;
    const Receiver<F> receiver(field, x, row);
    const F reach_m = fetch_member<float>(field.surfels, offsetof(Surfel, reach_m), receiver.surfel);
    const F length_m = reach_m * 1.4F;  // A wall's outer corner may lie between two rays.
    // Discs overhang an outer edge a little, and that is no wall either.
    const F height_m =
        select((fetch_member<int>(field.surfels, offsetof(Surfel, flags), receiver.surfel) & int{is_disc}) != 0,
               reach_m * 0.3F, F(0));
    const std::array<Vec3<F>, 2> axes = across(receiver.normal);
    for (int side = 0; side < kSides; ++side) {
      const Vec3<F> origin_m = receiver.origin_m(F(side == 0 ? 1 : -1));
      Vec3<F> points_m[kRays], normals[kRays];
      F distances_m[kRays];
      Vec2f turn{0.9800666F, 0.1986693F};  // Off the axes, along which walls' edges tend to run.
      for (int i = 0; i < kRays; ++i, turn = {turn.x * kCosine - turn.y * kSine, turn.x * kSine + turn.y * kCosine}) {
        const Ray<F> ray(receiver.exists, fma(receiver.normal_of(side), height_m, origin_m),
                         fma(axes[0], F(turn.x), axes[1] * turn.y), length_m);
        const Hit<F> hit = first_hit(field, ray, Shape::casts, F(-0.5F));
        normals[i] = hit.facing(ray.direction);
        // The surface's own gentle bend is no wall.
        distances_m[i] = select(dot(normals[i], receiver.normal_of(side)) < 0.8F, hit.distance, F(kFar));
        points_m[i] = ray.at(min(hit.distance, length_m)) - receiver.position_m;
      }

      const Hit<F> cover =
          hit_shapes(field.shapes, Ray<F>(receiver.exists, origin_m, receiver.normal_of(side), reach_m * 4.0F),
                     Shape::casts, F(-0.5F));
      receiver.store(fences, side, [&](int lane) {
        const float gap = lane_of(cover.distance, lane) / lane_of(reach_m, lane);
        Fences chosen = choose(points_m, normals, distances_m, lane);
        if (gap < 1 || (gap < 4 && field.shapes.shapes[lane_of(cover.shape, lane)].emission != 0))
          chosen.cover = gap < 0.25F ? Cover::tight : Cover::near;
        return chosen;
      });
    }
  }

 private:
  static constexpr int kRays = 16;
  static constexpr float kCosine = 0.9238795F, kSine = 0.3826834F;

  /// The nearest wall, then the nearest that is well within those so far.
  template <class F>
  SL_HD static Fences choose(const Vec3<F>* points_m, const Vec3<F>* normals, const F* distances_m, int lane) {
    Fences chosen;
    while (chosen.count < Fences::kMost) {
      int nearest = -1;
      float least_m = kFar;
      for (int i = 0; i < kRays; ++i) {
        const float distance_m = lane_of(distances_m[i], lane);
        if (distance_m >= least_m) continue;
        bool is_new = true;
        for (int k = 0; k < chosen.count; ++k) {
          is_new = is_new &&
                   dot(lane_of(points_m[i], lane), chosen.normals[k]) + chosen.distances_m[k] > 0.01F * distance_m &&
                   dot(lane_of(normals[i], lane), chosen.normals[k]) < 0.98F;
        }
        if (is_new) nearest = i, least_m = distance_m;
      }
      if (nearest < 0) break;
      const Vec3f normal = lane_of(normals[nearest], lane);
      chosen.normals[chosen.count] = normal;
      chosen.distances_m[chosen.count++] = -dot(lane_of(points_m[nearest], lane), normal);
    }
    return chosen;
  }
};

/// For the branches of one level, once the level below is done.
struct MarkFenced {
  Field field;
  Span<const int> level;
  Span<Branch> branches;

  SL_HD void operator()(int item) const {
    Branch& branch = branches[level[item]];
    bool fenced = false;
    for (const int child : branch.children) {
      fenced = fenced || (child > 0 && (branches[child].flags & Branch::is_fenced) != 0);
      for (int index = Branch::first_of(child); child < 0 && index < Branch::end_of(child); ++index) {
        const Surfel& surfel = field.surfels[index];
        for (int side = 0; side < kSides && surfel.receiver >= 0; ++side) {
          const Fences& fences = field.fences[kSides * surfel.receiver + side];
          fenced = fenced || fences.cover != Cover::none;
          for (int i = 0; i < fences.count; ++i) fenced = fenced || fences.distances_m[i] < surfel.radius_m;
        }
      }
    }
    if (fenced) branch.flags |= Branch::is_fenced;
  }
};

}  // namespace scanlight::bleed
