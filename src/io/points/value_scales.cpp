#include "io/points/value_scales.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace scanlight::io {
namespace {

template <class T>
T saturate(float value) {
  return static_cast<T>(clamp(value, 0.0F, float{std::numeric_limits<T>::max()}));
}

}  // namespace

void ValueScales::measure(const RawPoints& batch) {
  has_points_ |= !batch.points.positions.empty();
  has_colors_ |= !batch.colors.empty();
  has_intensities_ |= !batch.intensities.empty();
  for (const Float3& color : batch.colors) {
    const float brightest = max(color[0], max(color[1], color[2]));
    if (brightest > brightest_ && std::isfinite(brightest)) brightest_ = brightest;
  }
  for (const float intensity : batch.intensities) {
    if (!std::isfinite(intensity)) continue;
    lowest_intensity_ = min(lowest_intensity_, intensity);
    highest_intensity_ = max(highest_intensity_, intensity);
    whole_intensities_ &= intensity == std::floor(intensity);
  }
}

bool ValueScales::settled() const {
  const bool colors = !(has_colors_ || hints_.expects_colors) || brightest_ > (hints_.color_bits ? 0 : 255);
  const bool intensities = !(has_intensities_ || hints_.expects_intensities) || hints_.intensity_factor;
  return has_points_ && colors && intensities;
}

ValueScales::Mapping ValueScales::color_mapping() const {
  // Writers widen 8 bits by 256 or by 257; keeping the high byte undoes both.
  if (hints_.color_bits == 16 || (!hints_.color_bits && brightest_ > 255)) return {1.0F / 256, 0, ""};
  if (hints_.color_bits) return {};
  if (hints_.integer_colors) {
    return {.note = "No colour value is over 255, so colour is read as 8-bit; --color-bits 16 overrides this."};
  }
  if (brightest_ > 1) return {};
  return {.factor = 255,
          .note = "No colour value is over 1, so colour is read as 0 to 1; --color-bits overrides this."};
}

ValueScales::Mapping ValueScales::intensity_mapping() const {
  const auto within = [&](float low, float high) { return lowest_intensity_ >= low && highest_intensity_ <= high; };
  const auto stretch = [](double low, double high) -> Mapping {
    const double factor = high > low ? 65535 / (high - low) : 0;
    return {static_cast<float>(factor), static_cast<float>(0.5 - low * factor),
            fmt::format("Intensities from {:g} to {:g} are scaled to 0 to 65535.", low, high)};
  };
  if (hints_.intensity_factor) return {.factor = *hints_.intensity_factor};
  if (whole_intensities_ && within(0, 65535)) return {};
  // The usual scales come first, so that the files of one survey agree with each other.
  if (within(0, 1)) return stretch(0, 1);
  if (within(0, 255)) return stretch(0, 255);
  if (whole_intensities_ && within(-2048, 2048)) return stretch(-2048, 2048);
  return stretch(lowest_intensity_, highest_intensity_);
}

Points ValueScales::convert(RawPoints batch) const {
  Points points = std::move(batch.points);
  if (brightest_ > 0) {
    const Mapping mapping = color_mapping();
    points.colors.resize(batch.colors.size());
    // Captured by value because the compiler must assume that a store of a byte changes anything else.
    const auto to_8_bits = [factor = mapping.factor, addend = mapping.addend](float value) {
      return saturate<std::uint8_t>(value * factor + addend);
    };
    std::ranges::transform(batch.colors, points.colors.begin(), [to_8_bits](const Float3& color) {
      return Rgb8{to_8_bits(color[0]), to_8_bits(color[1]), to_8_bits(color[2])};
    });
  }
  if (!batch.intensities.empty()) {
    const Mapping mapping = intensity_mapping();
    points.intensities.resize(batch.intensities.size());
    std::ranges::transform(batch.intensities, points.intensities.begin(), [&](float value) {
      return saturate<std::uint16_t>(value * mapping.factor + mapping.addend);
    });
  }
  return points;
}

void ValueScales::describe(std::vector<std::string>& notes) const {
  const auto add = [&](const std::string& note) {
    if (!note.empty()) notes.push_back(note);
  };
  if (has_colors_) add(brightest_ > 0 ? color_mapping().note : "Every colour is zero, so colour is left out.");
  if (has_intensities_) add(intensity_mapping().note);
}

}  // namespace scanlight::io
