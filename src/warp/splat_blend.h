// The last step of the schedule of splats on warps. A warp owns 8 x 8 pixels of a tile, two a thread. It reads the
// tile's list 32 splats at a time, keeps those that reach its pixels, and stops as soon as these are opaque.
#pragma once

#include "splat/blend.h"
#include "warp/splat_bin.h"

namespace scanlight {

template <bool WithDepth>
struct BlendTiles {
  static constexpr int kThreads = 128, kSide = 8, kRows = 2;

  struct Shared {
    ProjectedSplat<float> splats[kThreads];
    float greens[kThreads];
    SplatDepth<float> depths[WithDepth ? kThreads : 1];
    int slots[WithDepth ? kThreads : 1];
  };

  Pass pass;
  ProjectedSplats projected;
  SplatTiles tiles;
  SplatTarget target;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& shared) const {
    const int columns = tiles.tiles.width(), view = group.index() / tiles.tiles.area(),
              tile = group.index() % tiles.tiles.area();
    const int x0 = ((tiles.tiles.x0 + tile % columns) << SplatTiles::kBits) + group.warp() % 2 * kSide;
    const int y0 = ((tiles.tiles.y0 + tile / columns) << SplatTiles::kBits) + group.warp() / 2 * kSide;
    const int x = x0 + group.lane() % kSide, y = y0 + group.lane() / kSide * kRows;

    BlendedPixel<float> pixels[kRows];
    SL_UNROLL
    for (int row = 0; row < kRows; ++row) {
      if (pass.window.contains(x, y + row)) {
        pixels[row].surface_nearness = target.surface_nearness(pass.lens, x, y + row, view);
      } else {
        pixels[row].transmittance = 0;
      }
    }

    const Span<std::uint64_t> list = tiles.list(group.index());
    const auto count = static_cast<int>(list.size);
    const int base = group.warp() * kWarpSize;
    for (int first = 0; first < count && group.ballot(pixels[0].open() || pixels[1].open()) != 0; first += kWarpSize) {
      const bool listed = first + group.lane() < count;
      const auto slot = listed ? static_cast<std::uint32_t>(list[first + group.lane()]) : 0;
      ProjectedSplat<float> splat{};
      if (listed) splat = projected.splats[slot];
      const bool wanted = listed && reaches(splat, to_float(x0), to_float(y0));
      const std::uint32_t kept = group.ballot(wanted);
      if (wanted) {
        // Colours are widened here, once per splat; red and blue take the places of the halves.
        const int place = base + count_bits(kept & ((1U << group.lane()) - 1));
        const Vec3f color = splat.color();
        splat.red_green = as_int(color.x);
        splat.blue = as_int(color.z);
        shared.splats[place] = splat;
        shared.greens[place] = color.y;
        if (WithDepth) shared.depths[place] = projected.depths[slot], shared.slots[place] = static_cast<int>(slot);
      }
      group.sync_warp();
      for (int i = base, end = base + count_bits(kept); i < end; ++i) {
        const ProjectedSplat<float> next = shared.splats[i];
        const Vec3f color{as_float(next.red_green), shared.greens[i], as_float(next.blue)};
        const SplatDepth<float> depth = WithDepth ? shared.depths[i] : SplatDepth<float>{};
        SL_UNROLL
        for (int row = 0; row < kRows; ++row)
          pixels[row].template add<WithDepth>(next, color, depth, WithDepth ? shared.slots[i] : 0, to_float(x),
                                              to_float(y + row));
      }
      group.sync_warp();
    }

    SL_UNROLL
    for (int row = 0; row < kRows; ++row) {
      if (pass.window.contains(x, y + row)) target.finish(pass, projected.depths.data, x, y + row, view, pixels[row]);
    }
  }

 private:
  /// Whether the splat's ellipse may touch the square of pixels from (x0, y0): no axis of the picture or of the splat's
  /// (u, v) frame separates them.
  SL_DEVICE static bool reaches(const ProjectedSplat<float>& splat, float x0, float y0) {
    constexpr float kHalf = (kSide - 1) / 2.0F;
    const float dx = x0 + kHalf - splat.x, dy = y0 + kHalf - splat.y;
    const float u =
        max(abs(fma(dx, splat.u_per_x, dy * splat.u_per_y)) - kHalf * (splat.u_per_x + abs(splat.u_per_y)), 0.0F);
    const float v = max(abs(dy) - kHalf, 0.0F) * splat.v_per_y;
    return fma(u, u, v * v) <= splat.log2_opacity - kLeastLog2Alpha + 0.01F && abs(dx) - kHalf <= splat.reach_px().x;
  }
};

}  // namespace scanlight
