// How a file's colours and intensities map to 8 and 16 bits: one decision a file, taken from the range of its values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/points/raw_points.h"
#include "math/scalar.h"

namespace scanlight::io {

/// What a format or the user says in advance.
struct ScaleHints {
  std::optional<int> color_bits;
  bool integer_colors = false;  ///< Rules out colour from 0 to 1.
  std::optional<float> intensity_factor;
  /// For files of several scans, in which the first batch need not have every array.
  bool expects_colors = false;
  bool expects_intensities = false;
};

class ValueScales {
 public:
  explicit ValueScales(const ScaleHints& hints) : hints_(hints) {}

  void measure(const RawPoints& batch);
  /// Whether values that have not been measured yet can no longer change the result.
  bool settled() const;

  /// Positions stay as they are. Colour that is zero throughout the file is left out.
  Points convert(RawPoints batch) const;
  void describe(std::vector<std::string>& notes) const;

 private:
  /// result = floor(value * factor + addend)
  struct Mapping {
    float factor = 1;
    float addend = 0.5F;
    std::string note;
  };
  Mapping color_mapping() const;
  Mapping intensity_mapping() const;

  ScaleHints hints_;
  bool has_points_ = false;
  bool has_colors_ = false;
  bool has_intensities_ = false;
  float brightest_ = 0;
  float lowest_intensity_ = kInfinity;
  float highest_intensity_ = -kInfinity;
  bool whole_intensities_ = true;
};

}  // namespace scanlight::io
