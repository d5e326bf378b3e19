// Assets whose splats come from a function, each frame.
#pragma once

#include <filesystem>

#include "api/asset_state.h"
#include "scanlight/live.h"

namespace scanlight {

struct LiveState {
  SplatSource source;  ///< Its arrays have been checked.
  bool per_view = false;
  std::shared_ptr<const PagedAsset> layout;  ///< Of the page that a renderer makes of them.
};

Asset make_live_asset(SplatSource source, bool per_view, const std::string& name, std::optional<Axis> stated_up = {},
                      double scale = 1);

/// The same arrays, with those on a GPU copied to the host.
SplatArrays on_host(SplatArrays arrays);

/// An asset's pages. For live splats, those of what they are at this time: work for other things than cameras.
std::shared_ptr<const PagedAsset> pages_at(const Asset::State& asset, double clock);
/// The same with only the description, which is quicker.
std::shared_ptr<const PagedAsset> survey_at(const Asset::State& asset, double clock);

/// A generator of splats in an ONNX file.
Asset load_generator(const std::filesystem::path& path, const LoadSettings& settings, const Resources& resources);

}  // namespace scanlight
