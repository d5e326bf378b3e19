#pragma once

#include "base/file.h"
#include "format/asset.h"
#include "scanlight/asset.h"

namespace scanlight {

/// A `.scan` file's up axis and unit can be restated without building it again, so they stand beside its pages.
struct Asset::State {
  std::shared_ptr<const PagedAsset> paged;
  std::string name;  ///< For notes and messages.
  Axis up = Axis::z;
  bool up_is_stated = false;
  double scale = 1;
  std::shared_ptr<const struct LiveState> live;  ///< If set, `paged` only describes them as they first were.
  std::function<Bytes()> read_collider;          ///< Empty if it holds none.
  std::filesystem::path file;  ///< Absolute; empty unless load() gives this asset for it and `reading`.
  LoadSettings reading;
};

/// Data this far from the origin is in survey coordinates, where z is up.
inline constexpr double kSurveyDistanceM = 50e3;

Asset make_asset(std::shared_ptr<const PagedAsset> paged, std::string name, std::optional<Axis> stated_up = {},
                 double scale = 1, std::function<Bytes()> read_collider = {});

/// Throws UsageError if its arrays do not fit together.
void check_mesh(const Mesh& mesh);

/// The collider that an asset holds, in metres and its own axes.
Mesh stored_collider(const Asset::State& asset);

}  // namespace scanlight
