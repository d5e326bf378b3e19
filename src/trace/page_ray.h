#pragma once

#include "trace/rays.h"

namespace scanlight {

/// A ray in a target's frame, with a page of that target.
template <class F>
struct PageRay {
  const Target& target;
  const Word* words;
  TracedHeader header;
  Vec3<F> origin;     ///< From the anchor.
  Vec3<F> direction;  ///< A metre long in the world.
  F per_length;
  Vec3<F> from_page;  ///< The origin, from the page's.

  SL_HD PageRay(const Target& seen, const Word* page, const Ray<F>& ray)
      : target(seen),
        words(page),
        header(read_global(reinterpret_cast<const TracedHeader*>(page))),
        origin(ray.origin),
        direction(ray.direction),
        per_length(reciprocal(length(direction))),
        from_page(origin - cast<F>(cast<float>(header.origin - target.anchor) * target.step)) {}

  /// Calls visit(record, index) for the primitives in the leaves that it meets.
  template <class Record, class Visit>
  SL_HD void for_each(const F& near, const F& far, const Visit& visit) const {
    const auto* const records = reinterpret_cast<const Record*>(words + header.first_record);
    descend<true>(reinterpret_cast<const Node*>(words + sizeof(TracedHeader) / sizeof(Word)), from_page, direction,
                  rounding_of(from_page) + rounding_of(origin), near, far, [&](int first, int count) {
                    for (int i = first; i < first + count; ++i) visit(read_global(records + i), i);
                  });
  }

  /// Of the angle in the world between the ray and a normal of any length.
  template <class T>
  SL_HD F incidence_cosine(const Vec3<T>& normal) const {
    const F along = abs(dot(cast<F>(normal), direction));
    if (target.keeps_angles) return along * per_length * reciprocal(length(normal));
    return along * reciprocal(length(cast<T>(transpose(target.own_from_sweep.linear)) * normal));
  }
};

}  // namespace scanlight
