#include "io/splats/spz_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include <cstdio>

#include "io/splats/encodings.h"
#include "io/splats/spz_layout.h"
#include "io/splats/transform.h"

namespace scanlight::io {
namespace spz {
namespace {

constexpr int kUsualFractionalBits = 12;
/// Steps of 4 mm, about the size of a splat in a close capture.
constexpr int kFewestFractionalBits = 8;
constexpr double kLargestFixed = (1 << 23) - 1;
constexpr std::size_t kBlockBytes = 1 << 20;

[[noreturn]] void fail_out_of_reach(const std::filesystem::path& path, double reach_m) {
  fail_in(path, "SPZ cannot hold a splat {:g} m from the origin. Move the object nearer to it, clip it, or write PLY.",
          reach_m);
}

Header make_header(const std::filesystem::path& path, const WritePlan& plan) {
  if (plan.count > INT32_MAX) fail_in(path, "SPZ cannot hold {} splats. Write PLY.", plan.count);
  const double reach_m =
      plan.bounds_m.empty() ? 0 : max_component(max(abs(plan.bounds_m.low), abs(plan.bounds_m.high)));
  int bits = kUsualFractionalBits;
  while (std::ldexp(reach_m, bits) > kLargestFixed) {
    if (--bits < kFewestFractionalBits) fail_out_of_reach(path, reach_m);
  }
  return {.version = 3,
          .count = static_cast<std::uint32_t>(plan.count),
          .sh_degree = static_cast<std::uint8_t>(plan.sh_degree),
          .fractional_bits = static_cast<std::uint8_t>(bits),
          .flags = plan.antialiased ? Header::kAntialiased : std::uint8_t{0}};
}

std::uint32_t encode_rotation(const Float4& wxyz) {
  const std::array<double, 4> xyzw{wxyz[1], wxyz[2], wxyz[3], wxyz[0]};
  const auto largest =
      static_cast<std::uint32_t>(std::ranges::max_element(xyzw, {}, [](double c) { return abs(c); }) - xyzw.begin());
  const double norm = std::copysign(std::hypot(std::hypot(xyzw[0], xyzw[1], xyzw[2]), xyzw[3]), xyzw[largest]);
  std::uint32_t word = largest;
  for (std::uint32_t i = 0; i < 4; ++i) {
    if (i == largest) continue;
    const double component = xyzw[i] / norm;
    word = word << 10 | (component < 0 ? 512 : 0) | std::lrint(clamp(abs(component) / kRotationStep, 0.0, 511.0));
  }
  return word;
}

class GzipOutput {
 public:
  explicit GzipOutput(OutputFile& file) : file_(file) {
    // Quantised splats hardly repeat, so a search for matches would cost most of the time and save little.
    if (deflateInit2(&state_, 1, Z_DEFLATED, 16 + MAX_WBITS, MAX_MEM_LEVEL, Z_RLE) != Z_OK) throw std::bad_alloc();
  }
  GzipOutput(const GzipOutput&) = delete;
  GzipOutput& operator=(const GzipOutput&) = delete;
  ~GzipOutput() { deflateEnd(&state_); }

  void append(std::span<const std::byte> bytes, int flush = Z_NO_FLUSH) {
    state_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    state_.avail_in = bytes.size();
    do {
      state_.next_out = reinterpret_cast<Bytef*>(block_.data());
      state_.avail_out = block_.size();
      deflate(&state_, flush);
      file_.append(std::span(block_).first(block_.size() - state_.avail_out));
    } while (state_.avail_out == 0);
  }

 private:
  OutputFile& file_;
  z_stream state_{};
  Bytes block_ = Bytes(kBlockBytes);
};

/// Each column must be whole before the next starts, so they wait in temporary files.
class SpzWriter final : public Writer<Splats> {
 public:
  SpzWriter(const std::filesystem::path& path, const WritePlan& plan) : header_(make_header(path, plan)), file_(path) {
    for (Spill& spill : spills_) {
      spill.reset(std::tmpfile());
      check_spill(spill != nullptr);
    }
  }

  void add(const Splats& batch) override {
    Splats stored = batch;
    transform_splats(stored, {kPlyFromSpz, {}});
    const std::size_t sh_count = sh_coefficient_count(header_.sh_degree);
    for (std::size_t i = 0; i < stored.positions.size(); ++i) {
      for (const double coordinate_m : stored.positions[i]) put_coordinate(coordinate_m);
      put_word(rotations, encode_rotation(stored.rotations[i]), 4);
      put_byte(opacities, stored.opacities[i], kOpacityScale);
      bool fits = true;
      for (const float extent_m : stored.scales[i]) fits &= put_byte(scales, std::log(abs(extent_m)), kLogExtentScale);
      clamped_sizes_ += fits ? 0 : 1;
      fits = true;
      for (std::size_t k = 0; k < sh_count; ++k) {
        for (const float channel : stored.sh[i * sh_count + k]) {
          fits &= k == 0 ? put_byte(colors, channel, kColorScale) : put_byte(higher_sh, channel, kShScale);
        }
      }
      clamped_colors_ += fits ? 0 : 1;
    }
    count_ += stored.positions.size();
    for (int column = 0; column < column_count; ++column) {
      Bytes& bytes = pending_[column];
      check_spill(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, spills_[column].get()) == 1);
      bytes.clear();
    }
  }

  std::vector<std::string> finish() override {
    if (count_ != header_.count) fail_in(file_.path(), "got {} splats where {} were planned.", count_, header_.count);
    GzipOutput gzip(file_);
    gzip.append(std::as_bytes(std::span(&header_, 1)));
    Bytes block(kBlockBytes);
    for (const Spill& spill : spills_) {
      check_spill(std::fseek(spill.get(), 0, SEEK_SET) == 0);
      while (const std::size_t count = std::fread(block.data(), 1, block.size(), spill.get())) {
        gzip.append(std::span(block).first(count));
      }
      check_spill(std::ferror(spill.get()) == 0);
    }
    gzip.append({}, Z_FINISH);
    file_.commit();
    return notes();
  }

 private:
  using Spill = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { std::fclose(file); })>;

  void check_spill(bool succeeded) const {
    if (!succeeded) fail_in(file_.path(), "needs temporary files, which cannot be written. Free some space in /tmp.");
  }

  void put_word(Column column, std::uint32_t word, int bytes) {
    for (int i = 0; i < bytes; ++i) pending_[column].push_back(static_cast<std::byte>(word >> 8 * i));
  }

  void put_coordinate(double coordinate_m) {
    const double fixed = std::round(std::ldexp(coordinate_m, header_.fractional_bits));
    if (!(abs(fixed) <= kLargestFixed)) fail_out_of_reach(file_.path(), abs(coordinate_m));
    put_word(positions, static_cast<std::int32_t>(fixed), 3);
  }

  /// Returns whether the value is in range.
  bool put_byte(Column column, double value, ByteScale scale) {
    const double code = value / scale.step + scale.zero;
    put_word(column, std::lrint(clamp(code, 0.0, 255.0)), 1);
    return code >= -1 && code <= 256;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (header_.fractional_bits < kUsualFractionalBits) {
      notes.push_back(fmt::format("The splats reach beyond 2,048 m, so positions are kept in steps of {:.1f} mm.",
                                  std::ldexp(1000.0, -header_.fractional_bits)));
    }
    if (clamped_sizes_ > 0) {
      notes.push_back(fmt::format("{} splats were clamped to SPZ's sizes of 0.045 mm to 379 m.", clamped_sizes_));
    }
    if (clamped_colors_ > 0) {
      notes.push_back(fmt::format("{} splats were clamped to SPZ's range of SH coefficients.", clamped_colors_));
    }
    return notes;
  }

  Header header_;
  OutputFile file_;
  PerColumn<Spill> spills_;
  PerColumn<Bytes> pending_;
  std::uint64_t count_ = 0;
  std::uint64_t clamped_sizes_ = 0;
  std::uint64_t clamped_colors_ = 0;
};

}  // namespace
}  // namespace spz

std::unique_ptr<Writer<Splats>> make_spz_writer(const std::filesystem::path& path, const WritePlan& plan) {
  return std::make_unique<spz::SpzWriter>(path, plan);
}

}  // namespace scanlight::io
