// The last step of the schedule of splats on warps. A warp owns 8 x 8 pixels of a tile, two neighbours a thread. It
// queues the sorted splats that reach its pixels, and blends 16 at a time in half precision; only the result of each 16
// joins the pixels' sums in full precision. It is BlendedPixel::add, in less than half the instructions.
#pragma once

#include <cstring>

#include "math/half_pair.h"
#include "splat/blend.h"
#include "warp/splat_sort.h"

namespace scanlight {

enum class SplatBlend {
  color,
  with_depth,
  over_surfaces,  ///< With depth too.
};

/// The splats that a warp is about to blend.
struct BlendQueue {
  static constexpr int kAtOnce = 16, kSlotBits = 28;
  /// Set in the slot of a splat that a surface may cut.
  static constexpr std::uint32_t kCut = 1U << 31;
  enum Field { u, u_per_x, u_per_y, v, v_per_y, dimming, red, green, blue, fields };

  /// Two splats as halves, measured from the middle of the warp's pixels. A word holds one field of both.
  struct alignas(16) Couple {
    std::uint32_t words[fields];
  };
  Couple couples[kWarpSize / 2];
  std::uint32_t slots[2 * kWarpSize];  ///< Those of the couples, then those that wait.

  SL_DEVICE void put(int place, const ProjectedSplat<float>& splat) {
    constexpr float kLog2MostAlpha = -0.01449957F;
    const int pairs[] = {pack_halves(-fma(splat.x, splat.u_per_x, splat.y * splat.u_per_y), splat.u_per_x),
                         pack_halves(splat.u_per_y, -splat.y * splat.v_per_y),
                         pack_halves(splat.v_per_y, kLog2MostAlpha - splat.log2_opacity), splat.red_green, splat.blue};
    auto* const bytes = reinterpret_cast<std::byte*>(couples[place / 2].words);
    SL_UNROLL
    for (int i = 0; i < fields; ++i) {
      const auto half = static_cast<std::uint16_t>(pairs[i / 2] >> (i % 2 * 16));
      std::memcpy(__builtin_assume_aligned(bytes + 4 * i + place % 2 * 2, 2), &half, sizeof(half));
    }
  }
};

template <SplatBlend Mode, class Group>
class BlockBlender {
 public:
  static constexpr int kSide = 1 << DepthPyramid::kPixelCellBits;
  static constexpr float kHalfSide = (kSide - 1) / 2.0F;

  /// The warps take the quarters of the tile.
  SL_DEVICE BlockBlender(Group& group, BlendQueue& queue, const Pass& pass, const ProjectedSplats& projected,
                         const SplatTarget& target, const ListedTile& tile)
      : group_(group),
        queue_(queue),
        pass_(pass),
        projected_(projected),
        target_(target),
        view_(tile.view),
        x0_(tile.x0 + (group.warp() & 1) * kSide),
        y0_(tile.y0 + (group.warp() >> 1) * kSide) {
    open_ = pass.window.contains(x0_, y0_) && !target.is_finished(x0_, y0_, view_);
    float least = kInfinity, most = -kInfinity;
    SL_UNROLL
    for (int i = 0; i < 2; ++i) {
      if (!pass.window.contains(x() + i, y())) {
        pixels_[i].transmittance = 0;
      } else if (Mode == SplatBlend::over_surfaces) {
        pixels_[i].surface_nearness = target.surface_nearness(pass.lens, x() + i, y(), view_);
        least = min(least, pixels_[i].surface_nearness), most = max(most, pixels_[i].surface_nearness);
      }
    }
    if (Mode == SplatBlend::over_surfaces) farthest_surface_ = least_of(least), nearest_surface_ = -least_of(-most);
  }

  SL_DEVICE float farthest_surface() const { return farthest_surface_; }

  /// Each entry is a slot, below a bit for each warp that the splat reaches. Zeros follow, to a whole warp. Whether it
  /// would take more.
  SL_DEVICE bool take(const std::uint32_t* entries, int count) {
    const int own_bit = BlendQueue::kSlotBits + group_.warp();
    const std::uint32_t below = (1U << group_.lane()) - 1;
    for (int first = 0; first < count && open_;) {
      SL_NO_UNROLL
      for (; first < count && queued_ < kWarpSize; first += kWarpSize) {
        const std::uint32_t entry = entries[first + group_.lane()];
        const bool wanted = (entry >> own_bit & 1) != 0;
        const std::uint32_t kept = group_.ballot(wanted);
        if (wanted) queue_.slots[queued_ + count_bits(kept & below)] = entry;
        queued_ += count_bits(kept);
      }
      if (queued_ >= kWarpSize) blend_queued();
    }
    return open_;
  }

  SL_DEVICE void finish() {
    // Later waves would have filled up the last 16, so a block that only those make opaque is not finished yet.
    if (!pass_.wave.is_last()) queued_ -= queued_ % BlendQueue::kAtOnce;
    if (queued_ > 0 && open_) blend_queued();
    if (!pass_.window.contains(x0_, y0_) || target_.is_finished(x0_, y0_, view_) || (open_ && !pass_.wave.is_last()))
      return;
    group_.sync_warp();
    if (group_.lane() == 0) target_.mark_finished(pass_, x0_, y0_, view_);
    SL_UNROLL
    for (int i = 0; i < 2; ++i) {
      if (!pass_.window.contains(x() + i, y())) continue;
      if (Mode != SplatBlend::color && pixels_[i].transmittance <= 0.5F)
        pixels_[i].median_nearness = nearness_of(pixels_[i].median_slot, i);
      if (!open_) pixels_[i].close();
      target_.finish(pass_, projected_.depths.data, x() + i, y(), view_, pixels_[i]);
    }
  }

 private:
  /// Alpha is held this many times too small, so that the processor itself flushes what is under 1 / 255 to zero, and
  /// transmittance as many times too large.
  static constexpr float kScale = 64.25F;

  SL_DEVICE int x() const { return x0_ + (group_.lane() & 3) * 2; }
  SL_DEVICE int y() const { return y0_ + (group_.lane() >> 2); }
  SL_DEVICE bool any_over(float transmittance) const {
    return group_.ballot(max(pixels_[0].transmittance, pixels_[1].transmittance) > transmittance) != 0;
  }

  SL_DEVICE float least_of(float value) const {
    SL_UNROLL
    for (int step = 1; step < kWarpSize; step *= 2)
      value = min(value, as_float(group_.shuffle(as_int(value), group_.lane() ^ step)));
    return value;
  }

  SL_DEVICE float nearness_of(std::uint32_t slot, int pixel) const {
    const ProjectedSplat<float>& splat = projected_.splats[slot];
    return projected_.depths[slot].nearness_at(to_float(x() + pixel) - splat.x, to_float(y()) - splat.y);
  }

  /// Up to a warp's worth.
  SL_DEVICE void blend_queued() {
    group_.sync_warp();
    const int lane = group_.lane();
    ProjectedSplat<float> splat{.log2_opacity = -100};
    std::uint32_t slot = 0;
    if (lane < queued_) {
      slot = bit_field(queue_.slots[lane], 0, BlendQueue::kSlotBits);
      splat = projected_.splats[slot];
      splat.x -= to_float(x0_) + kHalfSide, splat.y -= to_float(y0_) + kHalfSide;
      if constexpr (Mode == SplatBlend::over_surfaces) {
        const SplatDepth<float> depth = projected_.depths[slot];
        if (depth.nearness - depth.most_change < nearest_surface_) slot |= BlendQueue::kCut;
      }
    }
    if (Mode != SplatBlend::color) queue_.slots[lane] = slot;
    queue_.put(lane, splat);
    group_.sync_warp();
    SL_NO_UNROLL
    for (int first = 0; first < min(queued_, kWarpSize) && open_; first += BlendQueue::kAtOnce) {
      Mode == SplatBlend::over_surfaces || (Mode == SplatBlend::with_depth && any_over(0.5F)) ? blend<true>(first)
                                                                                              : blend<false>(first);
      open_ = any_over(kLeastTransmittance);
    }
    queued_ -= kWarpSize;
    if (lane < queued_) queue_.slots[lane] = queue_.slots[kWarpSize + lane];
    group_.sync_warp();
  }

  template <bool FindMedian>
  SL_DEVICE void blend(int first) {
    const auto both = [](float value) { return HalfPair::of(value, value); };
    // Rounded up, so that a pixel that passes one half in full precision has passed this at some splat.
    const auto half_left = [&](int i) { return min(0.5006F * reciprocal(pixels_[i].transmittance), 0.999F) * kScale; };
    const float across = to_float(x() - x0_) - kHalfSide;
    const HalfPair xs = HalfPair::of(across, across + 1), ys = both(to_float(y() - y0_) - kHalfSide),
                   at_median = HalfPair::of(half_left(0), half_left(1));
    HalfPair passing = both(kScale), red = both(0), green = red, blue = red, before_median = red;
    SL_UNROLL
    for (int i = 0; i < BlendQueue::kAtOnce / 2; ++i) {
      const BlendQueue::Couple couple = queue_.couples[(first >> 1) + i];
      const auto field = [&](BlendQueue::Field name) { return HalfPair::from_bits(couple.words[name]); };
      const HalfPair row_u = fma(field(BlendQueue::u_per_y), ys, field(BlendQueue::u));
      const HalfPair v = fma(field(BlendQueue::v_per_y), ys, field(BlendQueue::v));
      const HalfPair row_dimming = fma(v, v, field(BlendQueue::dimming));
      SL_UNROLL
      for (int k = 0; k < 2; ++k) {
        const HalfPair u = fma(field(BlendQueue::u_per_x).spread(k), xs, row_u.spread(k));
        HalfPair alpha =
            flushed_product(exp2_of_negative(fma_or_zero(u, u, row_dimming.spread(k))), both(kMostAlpha / kScale));
        if constexpr (Mode == SplatBlend::over_surfaces) {
          const std::uint32_t slot = queue_.slots[first + 2 * i + k];
          if (slot >= BlendQueue::kCut) alpha = alpha * in_front(slot - BlendQueue::kCut);
        }
        const HalfPair weight = alpha * passing;
        passing = fma(weight, both(-kScale), passing);
        red = fma(field(BlendQueue::red).spread(k), weight, red);
        green = fma(field(BlendQueue::green).spread(k), weight, green);
        blue = fma(field(BlendQueue::blue).spread(k), weight, blue);
        if (FindMedian) before_median = before_median + one_if_greater(passing, at_median);
      }
    }
    SL_UNROLL
    for (int i = 0; i < 2; ++i) {
      BlendedPixel<float>& pixel = pixels_[i];
      const float before = pixel.transmittance;
      pixel.color = fma(Vec3f{red[i], green[i], blue[i]}, before, pixel.color);
      pixel.transmittance = before * passing[i] * (1 / kScale);
      if (FindMedian && before > 0.5F && pixel.transmittance <= 0.5F) {
        const int place = first + min(floor_to_int(before_median[i]), BlendQueue::kAtOnce - 1);
        pixel.median_slot = static_cast<int>(queue_.slots[place] & ~BlendQueue::kCut);
      }
    }
  }

  /// One for each pixel in which the splat is in front of the surface.
  SL_DEVICE HalfPair in_front(std::uint32_t slot) const {
    const auto flag = [&](int i) { return nearness_of(slot, i) >= pixels_[i].surface_nearness ? 1.0F : 0.0F; };
    return HalfPair::of(flag(0), flag(1));
  }

  Group& group_;
  BlendQueue& queue_;
  const Pass& pass_;
  const ProjectedSplats& projected_;
  const SplatTarget& target_;
  int view_, x0_, y0_;
  BlendedPixel<float> pixels_[2];
  float nearest_surface_ = 0, farthest_surface_ = 0;
  int queued_ = 0;
  bool open_ = false;
};

/// A group sorts and blends one tile. The two take different units of the chip, so one tile's sort hides in the blends
/// of others.
template <SplatBlend Mode>
struct DrawSplatTiles {
  static constexpr int kThreads = SlabMemory::kThreads, kLeastResident = 8;

  struct Shared {
    SlabMemory slab;
    BlendQueue queues[SlabMemory::kWarps];
    float farthest_surfaces[SlabMemory::kWarps];
  };

  Pass pass;
  ProjectedSplats projected;
  TileOrder order;
  SplatTarget target;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& shared) const {
    const ListedTile tile = order.tile_at(group.index());
    BlockBlender<Mode, Group> block(group, shared.queues[group.warp()], pass, projected, target, tile);
    if (Mode == SplatBlend::over_surfaces && group.lane() == 0)
      shared.farthest_surfaces[group.warp()] = block.farthest_surface();
    const auto with_warps = [&](std::uint32_t slot) {
      constexpr float kSide = BlockBlender<Mode, Group>::kSide;
      ProjectedSplat<float> splat = projected.splats[slot];
      splat.x -= tile.x0, splat.y -= tile.y0;
      const SplatDepth<float> depth = Mode == SplatBlend::over_surfaces ? projected.depths[slot] : SplatDepth<float>{};
      SL_UNROLL
      for (int warp = 0; warp < SlabMemory::kWarps; ++warp) {
        const float x0 = kSide * (warp & 1), y0 = kSide * (warp >> 1);
        const bool hidden =
            Mode == SplatBlend::over_surfaces && depth.nearness + depth.most_change < shared.farthest_surfaces[warp];
        if (splat.reaches({x0, y0, x0 + kSide - 1, y0 + kSide - 1}) && !hidden)
          slot |= 1U << BlendQueue::kSlotBits << warp;
      }
      return slot;
    };
    SlabSorter(group, shared.slab, order.lists, projected, tile)
        .for_each_slab(with_warps, [&](const std::uint32_t* entries, int count) { return block.take(entries, count); });
    block.finish();
  }
};

}  // namespace scanlight
