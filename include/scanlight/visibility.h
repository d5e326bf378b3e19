// Cells and portals, visible sets, and asking what may be seen. docs/visibility.md introduces them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "scanlight/settings.h"

namespace scanlight {

/// A box along the world's axes.
struct Region {
  Double3 min{}, max{};
};

/// A room: a box that holds the inner faces of its walls, from which one can see out only through portals.
struct SCANLIGHT_API RoomCell {
  std::string name;
  Double3 min{}, max{};
  Double3 rotation{};  ///< About its centre, as an object's.
};

/// A box, which may be flat, that fills an opening. It joins the cells that it touches, or a cell and the outside.
struct SCANLIGHT_API Portal : RoomCell {
  bool open = true;
};

/// How Scene::bake_visibility() divides the places where a camera may stand.
struct SCANLIGHT_API ViewCells {
  std::optional<ClipBox> view_region;
  std::optional<double> cell_size, cell_height;
};

struct VisibilityReport {
  std::array<int, 3> cells{};  ///< Along x, y and z.
  Double3 cell_size{};
  std::uint64_t pages = 0;
  double mean_visible_share = 0;  ///< Of the pages, over the cells.
  std::uint64_t bytes = 0;
  std::filesystem::path file;
};

}  // namespace scanlight
