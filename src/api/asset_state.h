#pragma once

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
};

Asset make_asset(std::shared_ptr<const PagedAsset> paged, std::string name, std::optional<Axis> stated_up = {},
                 double scale = 1);

}  // namespace scanlight
