// The returns of one sweep, in the formats that lidar tools read.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace scanlight::io {

struct ReturnField {
  std::string_view name;
  char type;  ///< 'f' or 'u'.
  int bytes;
  int aligned_offset;  ///< In a record of kAlignedReturnBytes.
};

inline constexpr int kAlignedReturnBytes = 32;
inline constexpr std::array<ReturnField, 9> kReturnFields{{{"x", 'f', 4, 0},
                                                           {"y", 'f', 4, 4},
                                                           {"z", 'f', 4, 8},
                                                           {"range", 'f', 4, 16},
                                                           {"intensity", 'f', 4, 12},
                                                           {"ring", 'u', 2, 24},
                                                           {"time", 'f', 4, 20},
                                                           {"label", 'u', 2, 26},
                                                           {"return_index", 'u', 1, 28}}};

struct ReturnColumns {
  std::span<const float> xyz_m, range_m, intensity, time_s;
  std::span<const std::uint16_t> ring, label;
  std::span<const std::uint8_t> return_index;

  std::size_t count() const { return range_m.size(); }
};

/// Appends a record for each return, with the fields either aligned or packed in their order.
void append_records(const ReturnColumns& returns, bool aligned, std::string& out);

bool is_sweep_format(const std::filesystem::path& path);
void write_sweep(const std::filesystem::path& path, const ReturnColumns& returns);

}  // namespace scanlight::io
