// Lidars, in axes with x forward, y left and z up, and what they give. docs/lidar.md describes them.
#pragma once

#include "scanlight/frame.h"

namespace scanlight {

enum class Returns { first, strongest, last, dual };

struct SCANLIGHT_API LidarSettings {
  double rate = 10;
  std::optional<int> columns;
  double min_range = 0, max_range = 200;
  Returns returns = Returns::first;
  std::optional<double> divergence;
  double return_gap = 1;
  double falloff = 50;
  double range_noise = 0, dropout = 0;
  int seed = 0;

  friend bool operator==(const LidarSettings&, const LidarSettings&) = default;
};

/// One laser of a spinning head, as it stands while the head faces forward.
struct Beam {
  double elevation = 0;  ///< Degrees up.
  double azimuth = 0;    ///< Degrees to the left.
  Double3 origin{};

  friend bool operator==(const Beam&, const Beam&) = default;
};

/// A scanner that does not repeat itself from one sweep to the next.
struct ScanPattern {
  int rings = 1;
  std::vector<Float3> directions;  ///< In firing order, a direction for each ring in turn. It starts again at its end.
};

/// It has either beams or a pattern. A head starts each sweep facing backward, and turns clockwise seen from above.
struct SCANLIGHT_API Lidar : LidarSettings {
  std::vector<Beam> beams;  ///< By ring.
  std::shared_ptr<const ScanPattern> pattern;
  double firing_rate = 10240;  ///< Columns a second, unless `columns` is set.
  std::string source;          ///< The preset or file that load() read.

  /// A preset such as "vlp16", or a Velodyne YAML, Ouster JSON, Hesai CSV or Livox CSV file.
  static Lidar load(const std::filesystem::path& preset_or_file);
  static std::vector<std::string> presets();

  int ring_count() const;
  int column_count() const;

  friend bool operator==(const Lidar& a, const Lidar& b) {
    return static_cast<const LidarSettings&>(a) == b && a.beams == b.beams && a.pattern == b.pattern &&
           a.firing_rate == b.firing_rate;
  }
};

struct ScanOutputs {
  bool points = true;             ///< Whether to list the returns, besides the images.
  std::vector<Destination> into;  ///< For the images of range, intensity and labels.
};

/// What one call did.
struct RayStats {
  double milliseconds = 0;  ///< From the call to finished outputs on the device.
  int passes = 0;
  std::uint64_t pages_read = 0, resident_bytes = 0;
};

/// A batch of sweeps, in the memory of the device that made them.
struct SCANLIGHT_API Sweep : RayStats {
  /// A row for each ring, and a second channel for dual returns. Range is infinite where there is no return.
  Pictures range_image, intensity_image, label_image;

  /// Lists of the returns, each as one picture of one row, by sweep, ring and column. `xyz` is in the sensor's frame
  /// as the ray left it, and `time` is in seconds from the start of the sweep.
  Pictures xyz, range, intensity, ring, time, label, return_index;
  std::vector<std::size_t> starts;  ///< Where each sweep's returns start, and where the last one's end.

  std::vector<int> rings_from_top;

  Sweep on_host() const;
  /// Writes one sweep, whole or not at all, as NPY, PCD, PLY, LAS, LAZ or KITTI's BIN, or as a PNG to look at.
  void save(const std::filesystem::path& path, int index = 0) const;
};

/// Throws UsageError if Sweep::save() knows no format of this name.
SCANLIGHT_API void check_sweep_name(const std::filesystem::path& path);

/// Lengths are in metres. Unlike a lidar's, these rays pass through whatever is nearer than `min_range`.
struct RayOptions {
  double min_range = 0, max_range = 1e9;
  std::optional<double> time;  ///< For objects that move.
};

/// Lists with an entry for each ray. Range is infinite where nothing is hit, and intensity does not fall with it.
struct RayHits : RayStats {
  Pictures range, intensity, label;
};

}  // namespace scanlight
