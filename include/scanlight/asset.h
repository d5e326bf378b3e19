#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "scanlight/settings.h"

namespace scanlight {

using Paths = std::vector<std::filesystem::path>;

/// Told, one call at a time and from any thread, which step of long work is running and how far it has come, from 0 to
/// 1. It may throw to cancel the work. May be empty.
using Progress = std::function<void(std::string_view step, double fraction)>;

struct Info {
  Kind kind = Kind::points;
  std::uint64_t count = 0;  ///< Valid points, splats or triangles at full detail.
  Double3 min{}, max{};     ///< Of the positions, in metres, in the file's axes; zero if there are none.
  Axis up = Axis::z;
  bool up_is_stated = false;            ///< Otherwise it is a guess.
  std::string crs;                      ///< The name of the coordinate system; empty if unknown.
  std::vector<std::string> attributes;  ///< Such as "colors" or "sh_degree_3".
  std::vector<std::string> notes;       ///< Every guess, conversion and dropped record.
};

/// Points, splats or triangles, ready to draw. It never changes, and copies share it.
class SCANLIGHT_API Asset {
 public:
  /// From arrays, which are copied. Records that are not finite are dropped and counted in the notes.
  Asset(const Points& points, const Resources& resources = {});
  Asset(const Splats& splats, const Resources& resources = {});
  Asset(const Mesh& mesh, const Resources& resources = {});

  Info info() const;
  std::uint64_t count() const;
  /// The input that it was read from.
  const std::string& name() const;

  struct State;
  explicit Asset(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// Reads a file, or makes one asset of a folder or of several tiles. What is too large for memory is imported into the
/// user's cache folder, once, and streamed from there, as a `.scan` file always is.
SCANLIGHT_API Asset load(const std::filesystem::path& input, const LoadSettings& settings = {},
                         const Resources& resources = {}, const Progress& progress = {});
SCANLIGHT_API Asset load_tiles(const Paths& inputs, const LoadSettings& settings = {}, const Resources& resources = {},
                               const Progress& progress = {});

/// Writes a `.scan` file, whole or not at all, and opens it. Points and splats may be far larger than memory.
SCANLIGHT_API Asset import_asset(const Paths& inputs, const std::filesystem::path& output,
                                 const LoadSettings& settings = {}, const Resources& resources = {},
                                 const Progress& progress = {});

/// What load() would give, without building it. Every record is read, and every page of a `.scan` file is checked.
SCANLIGHT_API Info inspect(const std::filesystem::path& input, const LoadSettings& settings = {},
                           const Resources& resources = {}, const Progress& progress = {});

}  // namespace scanlight
