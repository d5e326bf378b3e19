// Where things are in a LAS file (ASPRS LAS 1.4, revision 15), for the reader and the writer.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "io/points/slot.h"
#include "scanlight/data.h"

namespace scanlight::io::las {

// The header.
inline constexpr std::string_view kSignature = "LASF";
inline constexpr Slot<std::uint16_t> kEncoding{6};
inline constexpr Slot<std::array<std::uint8_t, 2>> kVersion{24};
inline constexpr std::size_t kSoftwareOffset = 58;
inline constexpr Slot<std::uint16_t> kHeaderBytes{94};
inline constexpr Slot<std::uint32_t> kPointOffset{96};
inline constexpr Slot<std::uint32_t> kVlrCount{100};
inline constexpr Slot<std::uint8_t> kFormat{104};
inline constexpr Slot<std::uint16_t> kRecordBytes{105};
inline constexpr Slot<std::uint32_t> kLegacyCount{107};
inline constexpr Slot<Double3> kScale{131};
inline constexpr Slot<Double3> kOffset{155};
inline constexpr Slot<std::array<double, 6>> kBounds{179};  ///< High before low, for each axis.
inline constexpr Slot<std::uint64_t> kWaveformOffset{227};  ///< From 1.3.
inline constexpr Slot<std::uint64_t> kEvlrOffset{235};      ///< From 1.4, like those below.
inline constexpr Slot<std::uint32_t> kEvlrCount{243};
inline constexpr Slot<std::uint64_t> kCount{247};
inline constexpr Slot<std::array<std::uint64_t, 15>> kCountByReturn{255};

inline constexpr std::uint16_t kWktEncodingBit = 16;
inline constexpr std::uint8_t kCompressedFormatBit = 128;

// The header of a variable-length record (VLR), or of an extended one (EVLR), which follows the points.
inline constexpr Slot<std::array<char, 16>> kVlrOwner{2};
inline constexpr Slot<std::uint16_t> kVlrId{18};
inline constexpr Slot<std::uint16_t> kVlrBytes{20};
inline constexpr Slot<std::uint64_t> kEvlrBytes{20};
inline constexpr std::size_t kVlrHeaderBytes = 54;
inline constexpr std::size_t kEvlrHeaderBytes = 60;

struct VlrName {
  std::string_view owner;
  std::uint16_t id;
};
inline constexpr VlrName kLazVlr{"laszip encoded", 22204};
inline constexpr VlrName kWktVlr{"LASF_Projection", 2112};
inline constexpr VlrName kLiblasWktVlr{"liblas", 2112};
inline constexpr VlrName kGeoKeysVlr{"LASF_Projection", 34735};
inline constexpr VlrName kGeoDoublesVlr{"LASF_Projection", 34736};
inline constexpr VlrName kGeoTextVlr{"LASF_Projection", 34737};

// A point record.
using Rgb16 = std::array<std::uint16_t, 3>;
inline constexpr Slot<std::array<std::int32_t, 3>> kPosition{0};
inline constexpr Slot<std::uint16_t> kIntensity{12};
inline constexpr Slot<std::uint8_t> kReturns{14};

struct PointFormat {
  int id;
  std::size_t bytes;  ///< Without extra bytes.
  Slot<Rgb16> color;  ///< At 0 if there is none.
  bool has_waveform = false;

  constexpr bool has_color() const { return color.offset != 0; }
  /// The formats that came with LAS 1.4, which LAZ compresses in layers.
  constexpr bool is_extended() const { return id >= 6; }
  constexpr Slot<std::uint8_t> classification() const { return {is_extended() ? 16U : 15U}; }
  /// The older formats keep three flags in the same byte.
  constexpr std::uint8_t class_mask() const { return is_extended() ? 255 : 31; }
};

inline constexpr std::array<PointFormat, 11> kPointFormats = {{{0, 20, {0}},
                                                               {1, 28, {0}},
                                                               {2, 26, {20}},
                                                               {3, 34, {28}},
                                                               {4, 57, {0}, true},
                                                               {5, 63, {28}, true},
                                                               {6, 30, {0}},
                                                               {7, 36, {30}},
                                                               {8, 38, {30}},
                                                               {9, 59, {0}, true},
                                                               {10, 67, {30}, true}}};

}  // namespace scanlight::io::las
