// The kernels that cast rays, a lane for each. Every kind of primitive has its own, and starts from the hits of the
// last.
#pragma once

#include "exec/atomic.h"
#include "trace/layered_hits.h"
#include "trace/triangle_hits.h"

namespace scanlight {

template <class F>
using PlainTriangleHits = TriangleHits<false, F>;
template <class F>
using CoatedTriangleHits = TriangleHits<true, F>;

/// The nearest hit of each ray so far.
struct HitPlanes {
  static constexpr int kEmptyByte = 0x7F;  ///< Four of them are a range beyond kLongestRayM.
  float* range_m = nullptr;
  std::uint32_t* echoes = nullptr;
};

/// Carries what rays have gathered from one pass to the next, if the pages of a kind do not fit in memory together.
struct Relay {
  static constexpr int kMostFields = 20;
  std::uint32_t* fields = nullptr;  ///< Null if there is one pass.
  std::int64_t plane_size = 0;
  std::uint32_t* unfinished = nullptr;  ///< Not zero if the passes must run again.
  bool resumes = false, concludes = true;
};

template <template <class> class Hits>
struct TraceRays {
  static constexpr int kResidentTiles = std::is_same_v<Hits<float>, SplatHits<float>> ? 6 : 5;
  RayPass pass;
  HitPlanes out;
  Relay relay;

  template <class Index>
  SL_DEVICE void operator()(const Index& x, int y, int /*layer*/) const {
    using F = FloatOf<Index>;
    const std::int64_t row = std::int64_t{y} * pass.rays.columns;
    const SweepRecord& sweep = pass.sweep_of(y);
    const Ray<F> ray = pass.ray(sweep, x, y);
    const F earlier_m = fetch(out.range_m + row, x);
    Hits<F> hits(F(pass.near_m), select(in_use(x), min(earlier_m, F(pass.far_m)), F(-1)));
    if (relay.resumes) {
      for_each_saved(hits, row, [&](auto* plane, auto& field) { field = fetch(plane, x); });
      hits.far = select(in_use(x), hits.far, F(-1));
    }

    bool again = false;
    do {
      pass.for_each_page(sweep, ray, hits.near, hits.far, [&](const TargetPage& page) {
        const Target& target = pass.targets[page.target];
        hits.gather(PageRay<F>(target, page.words, pass.in_frame_of(target, ray)));
      });
      again = relay.concludes && any(hits.conclude() && in_use(x));
    } while (again && relay.fields == nullptr);

    if (relay.fields != nullptr) {
      for_each_saved(hits, row, [&](auto* plane, const auto& field) { put(plane, x, field); });
      if (again) atomic_add(*relay.unfinished, 1);
    }
    const MaskOf<F> found = hits.echo >= 0 && hits.range_m < earlier_m;
    if (!relay.concludes || !any(found)) return;
    put(out.range_m + row, x, select(found, hits.range_m, earlier_m));
    put(out.echoes + row, x, all(found) ? hits.echo : select(found, hits.echo, fetch(out.echoes + row, x)));
  }

 private:
  template <class F, class Visit>
  SL_DEVICE void for_each_saved(Hits<F>& hits, std::int64_t row, const Visit& visit) const {
    std::uint32_t* plane = relay.fields + row;
    int count = 0;
    hits.for_each_field([&](auto& field) {
      if constexpr (std::is_same_v<decltype(field), F&>) {
        visit(reinterpret_cast<float*>(plane + relay.plane_size * count++), field);
      } else {
        visit(plane + relay.plane_size * count++, field);
      }
    });
  }
};

/// Finds the pages that any ray may meet, from their bounds alone, so that the others need not be read.
struct MarkPages {
  RayPass pass;
  Span<std::uint32_t> marks;  ///< By TargetPage::use.

  template <class Index>
  SL_DEVICE void operator()(const Index& x, int y, int /*layer*/) const {
    using F = FloatOf<Index>;
    const SweepRecord& sweep = pass.sweep_of(y);
    pass.for_each_page(sweep, pass.ray(sweep, x, y), F(pass.near_m), select(in_use(x), F(pass.far_m), F(-1)),
                       [&](const TargetPage& page) {
                         if (marks[page.use] == 0) atomic_add(marks[page.use], 1);
                       });
  }
};

}  // namespace scanlight
