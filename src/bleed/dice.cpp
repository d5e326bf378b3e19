#include "bleed/dice.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "bleed/merge.h"

namespace scanlight::bleed {
namespace {

struct Contents {
  std::span<Piece> pieces;
  std::vector<Patch> patches;

  bool empty() const { return pieces.empty() && patches.empty(); }
};

/// A lattice of rank one over the cells of a surface. Its steps were searched for, so that what neighbours' rays miss
/// differs quickly from cell to cell and the blend of them loses it.
int jitter_of(const Cube& cube, const Vec3f& normal) {
  const int axis = largest_axis(abs(normal));
  const auto i = static_cast<unsigned>(cube.corner[(axis + 1) % 3] >> cube.level),
             j = static_cast<unsigned>(cube.corner[(axis + 2) % 3] >> cube.level);
  return static_cast<int>(((9418 * i + 37463 * j) & 0xFFFF) | (36622 * i + 7777 * j) << 16);
}

class Dicer {
 public:
  Dicer(const Shapes& shapes, const Spacing& spacing) : shapes_(shapes), spacing_(spacing) {}

  bool overflowed() const { return count_ > spacing_.most_surfels; }

  Box<float> box_m(const Cube& cube) const {
    const auto at_m = [&](int more) {
      const int shift = more - (1 << (spacing_.depth - 1));
      return cast<float>(cube.corner + Vec3i{shift, shift, shift}) * static_cast<float>(spacing_.cell_m);
    };
    return {at_m(0), at_m(1 << cube.level)};
  }

  /// Appends to the last of `out`.
  void run(const Cube& cube, Contents& contents, std::span<const Attractor> around, std::list<Diced>& out) {
    if (overflowed()) return;
    const auto size_m = static_cast<float>(spacing_.metres(cube.level));
    int finest = cube.level, coarsest = 0;
    bool can_gain = !contents.patches.empty() || cube.level == spacing_.depth;
    for (const Patch& patch : contents.patches)
      finest = min<int>(finest, patch.level), coarsest = max<int>(coarsest, patch.level);
    for (const Piece& piece : contents.pieces) {
      finest = min<int>(finest, piece.level), coarsest = max<int>(coarsest, piece.level);
      can_gain = can_gain || piece.radius_m < 0.6F * size_m || (piece.flags & is_traced) != 0;
    }
    const Box<float> box = box_m(cube);
    std::vector<Attractor> near;
    for (const Attractor& one : around) {
      if (one.level >= min(cube.level, coarsest)) continue;
      const Vec3f gap_m = max(max(one.box_m.low - box.high, box.low - one.box_m.high), Vec3f{});
      if (length(gap_m) < kGrading / 2 * size_m) near.push_back(one);
    }
    if (!can_gain || (finest == cube.level && near.empty())) return make_leaf(cube, contents, out.back());

    std::array<Contents, Branch::kChildren> parts{std::move(contents)};
    const Vec3f middle_m = box_m(cube.child(Branch::kChildren - 1)).low;
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < 1 << axis; ++i) split(parts[i], parts[i + (1 << axis)], axis, middle_m[axis]);
    }
    if (cube.level - finest < 4) {
      for (int i = 0; i < Branch::kChildren; ++i) {
        if (!parts[i].empty()) run(cube.child(i), parts[i], near, out);
      }
      return;
    }
    std::array<std::list<Diced>, Branch::kChildren> results;
    tbb::parallel_for(0, Branch::kChildren, [&](int i) {
      if (!parts[i].empty()) run(cube.child(i), parts[i], near, results[i] = std::list<Diced>(1));
    });
    for (std::list<Diced>& result : results) out.splice(out.end(), result);
  }

 private:
  /// Moves what lies at or beyond `at_m` to `high`.
  static void split(Contents& low, Contents& high, int axis, float at_m) {
    const auto beyond = std::ranges::partition(low.pieces, [&](const Piece& p) { return p.position_m[axis] < at_m; });
    high.pieces = beyond, low.pieces = low.pieces.first(low.pieces.size() - beyond.size());
    std::size_t kept = 0;
    for (const Patch& patch : low.patches) {
      const std::array parts = patch.polygon.split([&](const Vec3f& corner_m) { return corner_m[axis] - at_m; });
      if (!parts[1].empty()) high.patches.push_back({parts[1], patch.shape, patch.level, patch.flags});
      if (!parts[0].empty()) low.patches[kept++] = {parts[0], patch.shape, patch.level, patch.flags};
    }
    low.patches.resize(kept);
  }

  void make_leaf(const Cube& cube, const Contents& contents, Diced& out) {
    thread_local std::vector<Piece> pieces;
    pieces.assign(contents.pieces.begin(), contents.pieces.end());
    for (const Patch& patch : contents.patches) {
      if (const Piece piece = piece_of(patch, shapes_); piece.area_m2 > 0) pieces.push_back(piece);
    }
    const std::size_t first = out.surfels.size();
    merge_pieces(pieces, static_cast<float>(spacing_.metres(cube.level)), out.surfels);
    const auto count = static_cast<int>(out.surfels.size() - first);
    if (count == 0) return;
    for (Surfel& surfel : std::span(out.surfels).subspan(first)) surfel.jitter = jitter_of(cube, surfel.normal);
    out.leaves.emplace_back(cube, count);
    count_.fetch_add(count, std::memory_order_relaxed);
  }

  const Shapes& shapes_;
  const Spacing& spacing_;
  alignas(64) std::atomic<std::int64_t> count_ = 0;
};

}  // namespace

std::optional<std::list<Diced>> dice(Pieces& pieces, const Shapes& shapes, const Spacing& spacing) {
  Dicer dicer(shapes, spacing);
  const Cube root{{}, spacing.depth};
  // Only what is a million cells away can lie outside.
  const Box<float> box_m = dicer.box_m(root);
  std::vector<Piece> inside = std::move(pieces.pieces);
  std::erase_if(inside, [&](const Piece& piece) { return !box_m.contains(piece.position_m); });
  Contents contents{inside, std::move(pieces.patches)};
  if (spacing.depth == Branch::kMostDepth) {
    for (Patch& patch : contents.patches) patch.polygon = patch.polygon.within(box_m.low, box_m.high, std::identity());
  }
  std::list<Diced> diced(1);
  dicer.run(root, contents, pieces.attractors, diced);
  return dicer.overflowed() ? std::nullopt : std::optional(std::move(diced));
}

}  // namespace scanlight::bleed
