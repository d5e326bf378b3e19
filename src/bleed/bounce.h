// One bounce: surfels give off what they got, branches sum it up, and receivers collect it through their links.
#pragma once

#include "bleed/direct.h"
#include "bleed/gather.h"
#include "bleed/look_up.h"
#include "trace/rays.h"

namespace scanlight::bleed {

/// The sun and the lamps on each side, at four points so that a patch of sunlight keeps its size.
struct LightSurfels : OverReceivers {
  Field field;
  Lamps lamps;
  Span<Vec3f> direct;

  template <class Index>
  SL_HD void operator()(const Index& x, int row, int /*layer*/) const {
    using F = FloatOf<Index>;
    const Receiver<F> receiver(field, x, row);
    const auto member = [&](std::size_t offset) { return fetch_member<float>(field.surfels, offset, receiver.surfel); };
    const F size_m = sqrt(member(offsetof(Surfel, area_m2)));
    const std::array<Vec3<F>, 2> axes = across(receiver.normal);
    for (int side = 0; side < kSides; ++side) {
      // Beside a wall or on a curve, only the middle is sure to be in the open.
      const MaskOf<F> is_plain =
          member(offsetof(Surfel, thickness_m)) < receiver.lift_m &&
          fetch_member<int>(field.fences, offsetof(Fences, count), receiver.index * kSides + side) == 0;
      const F spread_m = select(is_plain, size_m, F(0));
      const Brdf<F> white{.normal = receiver.normal_of(side), .diffuse = {F(1), F(1), F(1)}};
      Vec3<F> sum;
      Vec2f at{0.375F, 0.125F};
      for (int i = 0; i < 4; ++i, at = {-at.y, at.x}) {
        const Vec3<F> point_m = fma(fma(axes[0], F(at.x), axes[1] * at.y), spread_m, receiver.position_m);
        sum = sum + direct_light(field, lamps, receiver.exists, white, point_m,
                                 fma(white.normal, receiver.lift_m, point_m), size_m * 0.25F);
      }
      receiver.store(direct, side, [&](int lane) { return lane_of(sum, lane) * 0.25F; });
    }
  }
};

/// Sets what each surfel gives off. Without `direct` that is its own glow; `others` may be empty too.
struct Radiate {
  Field field;
  Span<const Vec3f> direct;
  Span<const StoredLight> others[2];
  Span<std::uint32_t> radiances;

  SL_HD void operator()(int index) const {
    const Surfel& surfel = field.surfels[index];
    for (int side = 0; side < kSides; ++side) {
      Vec3f light;
      if (surfel.receiver >= 0 && !direct.empty()) {
        const int at = kSides * surfel.receiver + side;
        light = direct[at];
        for (const Span<const StoredLight>& other : others) light = other.empty() ? light : light + other[at].light;
      }
      radiances[field.surfel_link(index, side)] =
          pack_radiance(unpack_radiance(surfel.glow) + unpack_radiance(surfel.albedo) * light);
    }
  }
};

/// For the branches of one level, once the level below is done: a flat one's two means, or another's harmonics.
struct SumBranches {
  Field field;
  Span<const int> level;
  Span<Harmonics> harmonics;
  Span<std::uint32_t> radiances;

  SL_HD void operator()(int item) const {
    const int index = level[item];
    const Branch& branch = field.branches[index];
    branch.harmonics < 0 ? average(index, branch) : project(branch);
  }

 private:
  /// Calls visit(normal, area, radiance) for each side of the branch's own surfels and of its flat children.
  template <class Visit>
  SL_HD void for_each_side(const Branch& branch, const Visit& visit) const {
    const auto both = [&](const Vec3f& normal, float area_m2, int link) {
      visit(normal, area_m2, unpack_radiance(static_cast<int>(radiances[link])));
      visit(-normal, area_m2, unpack_radiance(static_cast<int>(radiances[link + 1])));
    };
    for (const int child : branch.children) {
      if (child > 0 && field.branches[child].harmonics < 0)
        both(field.branches[child].normal, field.branches[child].area_m2, field.sheet_link(child, 0));
      for (int index = Branch::first_of(child); child < 0 && index < Branch::end_of(child); ++index)
        both(field.surfels[index].normal, field.surfels[index].area_m2, field.surfel_link(index, 0));
    }
  }

  SL_HD void average(int index, const Branch& branch) const {
    Vec3f front, back;
    for_each_side(branch, [&](const Vec3f& normal, float area_m2, const Vec3f& radiance) {
      Vec3f& sum = dot(normal, branch.normal) > 0 ? front : back;
      sum = fma(radiance, area_m2 / branch.area_m2, sum);
    });
    radiances[field.sheet_link(index, 0)] = pack_radiance(front);
    radiances[field.sheet_link(index, 1)] = pack_radiance(back);
  }

  SL_HD void project(const Branch& branch) const {
    Harmonics sum;
    for_each_side(branch, [&](const Vec3f& normal, float area_m2, const Vec3f& radiance) {
      const std::array<float, 16> basis = sh_basis(normal);
      SL_UNROLL
      for (int i = 0; i < Harmonics::kTerms; ++i) {
        // The bands of a clamped cosine (Ramamoorthi and Hanrahan 2001).
        const float term = basis[i] * area_m2 * std::numbers::pi_v<float> * (i == 0 ? 1 : i < 4 ? 2.0F / 3 : 0.25F);
        sum.area_m2[i] += term, sum.power[i] = fma(radiance, term, sum.power[i]);
      }
    });
    for (const int child : branch.children) {
      if (child <= 0 || field.branches[child].harmonics < 0) continue;
      const Harmonics& part = harmonics[field.branches[child].harmonics];
      SL_UNROLL
      for (int i = 0; i < Harmonics::kTerms; ++i)
        sum.area_m2[i] += part.area_m2[i], sum.power[i] = sum.power[i] + part.power[i];
    }
    harmonics[branch.harmonics] = sum;

    for (int view = 0; view < Harmonics::kViews && (branch.flags & Branch::is_cloud) != 0; ++view) {
      const Vec3f ray{view % 2 == 0 ? -0.45F : 0.45F, view % 4 < 2 ? -0.45F : 0.45F, 1};
      const std::array<float, 16> basis = sh_basis(-normalize(Face{view / 4}.to_field(ray)));
      float area_m2 = 0;
      Vec3f power;
      SL_UNROLL
      for (int i = 0; i < Harmonics::kTerms; ++i)
        area_m2 = fma(sum.area_m2[i], basis[i], area_m2), power = fma(sum.power[i], basis[i], power);
      radiances[field.cloud_link(branch.harmonics, view)] = pack_radiance(power / area_m2);
    }
  }
};

/// Integrates the cube maps.
struct Collect : OverReceivers {
  Field field;
  Links links;
  Span<const std::uint32_t> radiances;
  Span<const StoredLight> lamplight;
  Span<StoredLight> collected;
  bool with_gradients = false;

  template <class Index>
  SL_HD void operator()(const Index& x, int row, int /*layer*/) const {
    using F = FloatOf<Index>;
    const Receiver<F> receiver(field, x, links.first_row + row);
    const std::uint32_t* pixel = links.of_row(field.map, row);
    SideSums<F> sums;
    for (Face face; face.index != Face::kCount; ++face.index) {
      const Vec3<F> normal = face.from_field(receiver.normal);
      for (int v = 0; v < field.map.side; ++v) {
        const F down = field.map.slope(v, receiver.jitter.y);
        for (int u = 0; u < field.map.side; ++u, pixel += kRowSize) {
          const Vec3<F> direction{field.map.slope(u, receiver.jitter.x), down, F(1)};
          const IntOf<F> link = fetch(pixel, x);
          const F share = select(link == Field::kUnknown, F(0), square(reciprocal(dot(direction, direction))));
          const Vec3<F> radiance = unpack_radiance(fetch_member<std::uint32_t>(radiances, 0, link));
          sums.add(radiance, dot(direction, normal), share);
          if (with_gradients) sums.add_moment(radiance, dot(direction, normal), share, face.to_field(direction));
        }
      }
    }
    for (int side = 0; side < kSides; ++side) {
      SideLight<F> light = sums.mean(side, receiver.normal);
      light.openness = fetch_member<float>(lamplight, offsetof(StoredLight, openness), receiver.index * kSides + side);
      receiver.store_light(collected, side, light);
    }
  }
};

/// Neighbours' rays cross different parts of the same pixels, so their mean is a finer map. Emitters' light is added
/// as it is, which keeps its shadows' edges.
struct Smooth : OverReceivers {
  Field field;
  Span<const StoredLight> collected, lamplight;
  Span<StoredLight> result;

  template <class Index>
  SL_HD void operator()(const Index& x, int row, int /*layer*/) const {
    using F = FloatOf<Index>;
    const Receiver<F> receiver(field, x, row);
    for (int side = 0; side < kSides; ++side) {
      const Vec3<F> normal = receiver.normal_of(side);
      const Found<F> mean =
          look_up(field, collected, receiver.exists, receiver.position_m, normal, normal * receiver.lift_m);
      const auto own = [&](std::size_t offset) {
        return fetch_vector(lamplight, offset, receiver.index * kSides + side);
      };
      receiver.store_light(
          result, side,
          {mean.facing(normal) + own(offsetof(StoredLight, light)), mean.openness,
           fma(normal, -dot(mean.gradient, normal), mean.gradient) + own(offsetof(StoredLight, gradient))});
    }
  }
};

}  // namespace scanlight::bleed
