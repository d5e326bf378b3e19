// Rays through a field's triangles and discs. Distances count in lengths of the direction.
#pragma once

#include "bleed/field.h"

namespace scanlight::bleed {

inline constexpr float kFar = 1e18F;

template <class F>
struct Ray {
  Vec3<F> origin_m, direction;
  F far;  ///< Negative in the lanes that have no ray.

  SL_HD Ray(const MaskOf<F>& wanted, const Vec3<F>& from_m, const Vec3<F>& way, F length = kFar)
      : origin_m(from_m), direction(way), far(select(wanted, length, F(-1))) {}

  SL_HD Vec3<F> at(const F& distance) const { return fma(direction, distance, origin_m); }
};

template <class F>
struct Hit {
  F distance = kFar;
  IntOf<F> shape = -1, surfel = -1;  ///< At most one is not negative.
  Vec3<F> normal;                    ///< Of either sign.

  SL_HD MaskOf<F> found() const { return max(shape, surfel) >= 0; }
  SL_HD Vec3<F> facing(const Vec3<F>& direction) const {
    return select(dot(normal, direction) > 0.0F, -normal, normal);
  }
};

/// Calls visit(index, shape, the lanes that cross it, distance, alpha) for the shapes with the flag `wanted`. That may
/// lower ray.far.
template <class F, class Visit>
SL_HD void cross_shapes(const Shapes& all, Ray<F>& ray, int wanted, const Visit& visit) {
  descend<false>(all.nodes.data, ray.origin_m, ray.direction, rounding_of(ray.origin_m), F(0), ray.far,
                 [&](int first, int count) {
                   for (int index = first; index < first + count; ++index) {
                     const Shape& shape = read_global(&all.shapes[index]);
                     if ((shape.flags & wanted) == 0) continue;
                     const Vec3<F> start_m = ray.origin_m - cast<F>(shape.corner_m), normal = cast<F>(shape.normal);
                     const F distance = -dot(start_m, normal) * reciprocal(dot(ray.direction, normal));
                     const Vec2<F> w = shape.weights(fma(ray.direction, distance, start_m));
                     const MaskOf<F> crossed =
                         distance > 0.0F && distance < ray.far && min(min(w.x, w.y), F(1) - w.x - w.y) >= -shape.margin;
                     if (!any(crossed)) continue;
                     const bool is_solid = (shape.flags & Shape::see_through) == 0 || wanted == Shape::glass;
                     visit(index, shape, crossed, distance,
                           is_solid ? F(1) : all.surface(all.coats[index], shape.normal, w, F(0)).alpha);
                   }
                 });
}

/// A shape stops the ray if its alpha is over a threshold. That is `dither`, 0 to 1, shifted for each shape so that
/// panes in a row do not all let the same rays through; or, if `dither` is negative, its magnitude.
template <class F>
SL_RARE Hit<F> hit_shapes(const Shapes& all, Ray<F> ray, int wanted, const F dither) {
  Hit<F> hit;
  cross_shapes(all, ray, wanted, [&](int index, const Shape& shape, MaskOf<F> crossed, const F& distance, F alpha) {
    if ((shape.flags & Shape::see_through) != 0) {
      const F shifted = dither + to_float(index & 1023) * 0.618034F;
      crossed = crossed && alpha > select(dither < 0.0F, -dither, shifted - floor(shifted));
    }
    ray.far = select(crossed, distance, ray.far);
    hit.shape = select(crossed, IntOf<F>(index), hit.shape);
    hit.normal = select(crossed, cast<F>(shape.normal), hit.normal);
  });
  hit.distance = select(hit.shape >= 0, ray.far, hit.distance);
  return hit;
}

/// The distance at which a ray from the origin crosses a disc, or kFar.
template <class F>
SL_HD F cross_disc(const Vec3<F>& centre_m, const Vec3<F>& normal, float radius_m, const Vec3<F>& direction) {
  const F distance = dot(centre_m, normal) * reciprocal(dot(direction, normal));
  const Vec3<F> off_m = fma(direction, distance, -centre_m);
  return select(distance > 0.0F && dot(off_m, off_m) <= radius_m * radius_m, distance, F(kFar));
}

template <class F>
SL_HD F safe_reciprocal(const F& x) {
  return reciprocal(select(abs(x) < 1e-12F, F(1e-12F), x));
}

/// The octant whose corner a direction points to.
SL_HD int octant_of(const Vec3f& v) { return (v.x > 0 ? 1 : 0) | (v.y > 0 ? 2 : 0) | (v.z > 0 ? 4 : 0); }

/// Replaces `hit` where a disc is nearer. With `any_will_do`, that need not be the nearest.
template <class F>
SL_RARE void hit_discs(const Field& field, Ray<F> ray, bool any_will_do, Hit<F>& hit) {
  using I = IntOf<F>;
  ray.far = min(ray.far, hit.distance);
  const Vec3<F> inverse{safe_reciprocal(ray.direction.x), safe_reciprocal(ray.direction.y),
                        safe_reciprocal(ray.direction.z)};
  const int farthest = octant_of(lane_of(ray.direction, 0));
  int stack[Branch::kStackSize], size = 0;
  for (stack[size++] = 0; size > 0;) {
    const Branch& branch = field.branches[stack[--size]];
    if ((branch.flags & is_disc) == 0) continue;
    const Vec3<F> a = (cast<F>(branch.low_m) - ray.origin_m) * inverse,
                  b = (cast<F>(branch.high_m) - ray.origin_m) * inverse;
    const F per_m = safe_reciprocal(dot(ray.direction, cast<F>(branch.normal)));
    const F middle = (F(branch.middle_m) - dot(ray.origin_m, cast<F>(branch.normal))) * per_m;
    const F half = abs(per_m) * branch.half_m;
    const F from = max(max_component(min(a, b)), max(middle - half, F(0)));
    if (!any(from <= min(-max_component(-max(a, b)), min(middle + half, ray.far)))) continue;

    for (int i = 0; i < Branch::kChildren; ++i) {
      const int child = branch.children[i ^ farthest];
      if (child > 0) stack[size++] = child;
      for (int index = Branch::first_of(child); child < 0 && index < Branch::end_of(child); ++index) {
        const Surfel& surfel = field.surfels[index];
        if ((surfel.flags & is_disc) == 0) continue;
        const Vec3<F> normal = cast<F>(surfel.normal);
        const F distance =
            cross_disc(cast<F>(surfel.position_m) - ray.origin_m, normal, surfel.radius_m, ray.direction);
        MaskOf<F> nearer = distance < ray.far;
        if (!any(nearer)) continue;
        nearer = nearer && surfel.trim_keeps(ray.at(distance) - cast<F>(surfel.position_m));
        ray.far = select(nearer, any_will_do ? F(-1) : distance, ray.far);
        hit = {select(nearer, distance, hit.distance), select(nearer, I(-1), hit.shape),
               select(nearer, I(index), hit.surfel), select(nearer, normal, hit.normal)};
      }
    }
  }
}

template <class F>
SL_HD Hit<F> first_hit(const Field& field, const Ray<F>& ray, int wanted, const F& dither) {
  Hit<F> hit = hit_shapes(field.shapes, ray, wanted, dither);
  if (field.has_discs) hit_discs(field, ray, false, hit);
  return hit;
}

/// The share of light that gets from one end of a ray to the other; 0 where there is no ray.
template <class F>
SL_RARE F transmittance(const Field& field, Ray<F> ray) {
  F share = select(ray.far > 0.0F, F(1), F(0));
  cross_shapes(field.shapes, ray, Shape::casts, [&](int, const Shape&, MaskOf<F> crossed, const F&, const F& alpha) {
    share = select(crossed, share * (F(1) - alpha), share);
    ray.far = select(share > 0.0F, ray.far, F(-1));
  });
  if (!field.has_discs || !any(ray.far > 0.0F)) return share;
  Hit<F> hit;
  hit_discs(field, ray, true, hit);
  return select(hit.found(), F(0), share);
}

}  // namespace scanlight::bleed
