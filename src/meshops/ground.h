// The ground is among the lowest cells of the columns. These join into regions where the slope is gentle. A region
// whose edge mostly drops away is a roof, a table or a crown.
#pragma once

#include "meshops/occupancy.h"

namespace scanlight::meshops {

class Ground {
 public:
  /// What is raised by more than `step` stands on the ground.
  Ground(const Occupancy& occupancy, double step);

  /// Whether a cell lies about as high as the ground within `reach` columns.
  bool is_near(const Vec3i& cell, int reach = 1) const;
  /// Takes away the columns whose lowest cells `is_unwanted` names.
  void drop(const std::function<bool(const Vec3i&)>& is_unwanted);
  /// Takes away its rim `erosion` times, and then pieces of fewer columns than `least_island`.
  void clean_up(int erosion, double least_island);
  Surface sheet() const;

 private:
  struct Column {
    Vec3i cell;  ///< With z = 0.
    int lowest;  ///< The z of its lowest cell.
    double height;
    std::array<Index, 4> neighbours{};  ///< In the order of kSides.
    bool ground = false;
    Index region = 0;
  };
  class Lowlands;

  void choose_ground(double step);
  /// Takes in rough ground at its edges, and passes under whatever is too narrow to leave a real hole.
  void grow(double step);
  /// Where two levels meet, the upper one gives way, so that no wall is invented between them.
  void part_levels(double step);

  Index find(const Vec3i& foot) const;
  bool is_ground(Index i) const { return i != kNone && all_[i].ground; }
  std::vector<std::vector<Index>> find_regions(bool (*are_joined)(const Column&, const Column&)) const;

  std::vector<Column> all_;
  std::unordered_map<std::uint64_t, Index> index_;
};

}  // namespace scanlight::meshops
