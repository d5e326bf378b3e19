// Cells that the meshes touch are walls, and the outside is flooded. The skin lies between the two, drawn onto the
// meshes.

#include <tbb/parallel_for.h>

#include <atomic>
#include <deque>

#include "meshops/cells.h"
#include "meshops/proxy.h"
#include "meshops/sets.h"

namespace scanlight::meshops {
namespace {

enum class State : std::uint8_t { unreached, wall, outside };

class Lattice {
 public:
  explicit Lattice(const Box3d& bounds)
      : cells_{cell_at(bounds.low) - Vec3i{2, 2, 2}, cell_at(bounds.high) + Vec3i{2, 2, 2}},
        size_(cast<std::int64_t>(cells_.size()) + Vec3l{1, 1, 1}),
        states_(size_.x * size_.y * size_.z) {}

  const Box<int>& cells() const { return cells_; }
  State& operator[](const Vec3i& cell) {
    const Vec3i c = cell - cells_.low;
    return states_[(c.z * size_.y + c.y) * size_.x + c.x];
  }

  void flood(const Vec3i& start) {
    std::deque<Vec3i> front;
    const auto reach = [&](const Vec3i& cell) {
      if (cells_.contains(cell) && (*this)[cell] == State::unreached)
        (*this)[cell] = State::outside, front.push_back(cell);
    };
    for (reach(start); !front.empty(); front.pop_front()) {
      for (const Vec3i& step : kSides) reach(front.front() + step);
    }
  }

 private:
  Box<int> cells_;
  Vec3l size_;
  std::vector<State> states_;
};

/// Samples half a cell apart leave no gap that the flood, which moves along the axes, could pass.
void add_walls(const Scenery& scenery, Index face, Lattice& lattice) {
  Corners c = scenery.surface().corners(scenery.surface().faces[face]);
  while (length_squared(c[1] - c[0]) < max(length_squared(c[2] - c[0]), length_squared(c[2] - c[1])))
    std::ranges::rotate(c, c.begin() + 1);
  const double base = length(c[1] - c[0]);
  const int rows = 1 + static_cast<int>(2 * length(area_normal(c)) / max(base, 1e-30));
  for (int row = 0; row <= rows; ++row) {
    const double up = static_cast<double>(row) / rows;
    const int steps = 1 + static_cast<int>(2 * base * (1 - up));
    for (int step = 0; step <= steps; ++step) {
      const double along = (1 - up) * step / steps;
      const Vec3d point = point_at(c, {1 - up - along, along, up});
      if (!scenery.is_cut_out({face, point}))
        std::atomic_ref(lattice[cell_at(point)]).store(State::wall, std::memory_order_relaxed);
    }
  }
}

/// A camera sees into a room through the backs of one-sided walls, which the flood cannot pass.
void flood_what_is_seen(const Scenery& scenery, const Box3d& bounds, Lattice& lattice) {
  constexpr int kRays = 1 << 14;
  const double radius = length(bounds.size()) / 2;
  for (int i = 0; i < kRays; ++i) {
    const Vec3d origin = bounds.centre() + direction_number(i) * radius;
    const Vec3d target = bounds.centre() + direction_number(i / 128 + 7919 * (i % 128)) * bounds.size() * 0.4;
    const Vec3d direction = normalize(target - origin);
    if (const auto spot = scenery.first_seen(origin, direction, 2 * radius))
      lattice.flood(cell_at(spot->position - direction * 2));
  }
}

/// Or the rim of a one-sided wall, which has no thickness to be seen.
bool shows_only_a_back(const Scenery& scenery, const CellSide& side) {
  constexpr double kReach = 3, kGrazing = -0.35;
  const Vec3d eye = cast<double>(side.cell + kSides[side.side]) + Vec3d{0.5, 0.5, 0.5};
  const auto near = scenery.nearest(eye, kReach);
  if (!near) return false;
  const auto is_front = [&](const std::optional<Scenery::Spot>& spot) {
    if (!spot || !scenery.is_one_sided(spot->face)) return spot.has_value();
    return dot(normalize(spot->position - eye),
               normalize(area_normal(scenery.surface().corners(scenery.surface().faces[spot->face])))) < kGrazing;
  };
  return !is_front(near) && !is_front(scenery.first_seen(eye, normalize(near->position - eye), kReach)) &&
         !scenery.first_seen(eye, -cast<double>(kSides[side.side]), kReach / 2);
}

/// Walls lose the backs that a camera does not see. Leaves keep theirs, since ragged holes would cost many triangles.
void remove_backs(const Scenery& scenery, std::span<const CellSide> sides, Surface& skin) {
  constexpr Index kFacesOfAWall = 512;
  std::vector<std::uint8_t> is_back(sides.size());
  tbb::parallel_for(std::size_t{0}, sides.size(),
                    [&](std::size_t i) { is_back[i] = shows_only_a_back(scenery, sides[i]) ? 1 : 0; });
  Sets patches(skin.positions_m.size());
  std::vector<Index> sizes(skin.positions_m.size());
  const auto patch_of = [&](std::size_t face) { return patches.find(skin.faces[face].vertices[0]); };
  for (std::size_t i = 0; i < skin.faces.size(); ++i) {
    for (int k = 1; k < 3 && is_back[i / 2] != 0; ++k) patches.join(patch_of(i), skin.faces[i].vertices[k]);
  }
  for (std::size_t i = 0; i < skin.faces.size(); ++i) sizes[patch_of(i)] += is_back[i / 2];
  std::vector<Face> kept;
  for (std::size_t i = 0; i < skin.faces.size(); ++i) {
    if (is_back[i / 2] == 0 || sizes[patch_of(i)] < kFacesOfAWall) kept.push_back(skin.faces[i]);
  }
  skin.faces = std::move(kept);
}

}  // namespace

Skin remesh(const Scenery& scenery, const Progress& progress) {
  constexpr double kLooseness = 0.1;  // Drawn wholly onto the meshes, faces would lose their area.
  const Box3d bounds = scenery.surface().bounds_m();
  Lattice lattice(bounds);
  report(progress, "remeshing", 0);
  tbb::parallel_for(Index{0}, static_cast<Index>(scenery.surface().faces.size()),
                    [&](Index face) { add_walls(scenery, face, lattice); });
  report(progress, "remeshing", 0.25);
  const auto [low, high] = lattice.cells();
  lattice.flood(low);
  flood_what_is_seen(scenery, bounds, lattice);
  report(progress, "remeshing", 0.5);

  std::vector<std::vector<CellSide>> layers(high.z - low.z);
  tbb::parallel_for(low.z + 1, high.z, [&](int z) {
    for (int y = low.y + 1; y < high.y; ++y) {
      for (int x = low.x + 1; x < high.x; ++x) {
        for (int side = 0; side < 6 && lattice[{x, y, z}] == State::wall; ++side) {
          if (lattice[Vec3i{x, y, z} + kSides[side]] == State::outside) layers[z - low.z].push_back({{x, y, z}, side});
        }
      }
    }
  });
  std::vector<CellSide> sides;
  for (const std::vector<CellSide>& layer : layers) sides.insert(sides.end(), layer.begin(), layer.end());
  report(progress, "remeshing", 0.75);
  Surface skin = wrap_cells(sides, [&](const Vec3i& corner) {
    const Vec3d point = cast<double>(corner),
                on_mesh = scenery.nearest(point, 2).value_or(Scenery::Spot{kNone, point}).position;
    return fma(point - on_mesh, kLooseness, on_mesh);
  });
  remove_backs(scenery, sides, skin);
  const bool is_open = skin.faces.size() < 2 * sides.size();
  return {std::move(skin), is_open};
}

}  // namespace scanlight::meshops
