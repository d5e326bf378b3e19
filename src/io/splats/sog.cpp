#include "io/splats/sog.h"

#include <atomic>

#include "io/common/text.h"
#include "io/image/decode.h"
#include "io/splats/encodings.h"
#include "io/splats/sog_meta.h"

namespace scanlight::io {
namespace {

constexpr int kPaletteEntriesPerRow = 64;
constexpr int kFirstQuaternionTag = 252;

/// The decoded images of one `meta.json`.
class SogImages {
 public:
  SogImages(SogBundle& bundle, const SogMeta& meta) : meta_(meta), images_(meta.images.size()) {
    std::vector<Bytes> files;
    files.reserve(images_.size());
    for (const std::string& name : meta.images) files.push_back(bundle.read(name));
    check_expansion(bundle.path(), bundle.stored_bytes(), 4.0 * static_cast<double>(meta.count * images_.size()));

    // Room for sides rounded up to powers of two, and for a full palette.
    const std::uint64_t max_pixels = std::min(4 * meta.count + (1 << 20), kMaxImagePixels);
    std::vector<std::string> faults(images_.size());
    tbb::parallel_for(std::size_t{0}, images_.size(), [&](std::size_t role) {
      try {
        images_[role] = decode_image(files[role], max_pixels);
        const std::size_t pixels = images_[role].rgba.size() / 4;
        if (role != SogMeta::sh_palette && pixels < meta.count) {
          fail("the image has {} pixels for {} splats. Export it again.", pixels, meta.count);
        }
        if (role == SogMeta::sh_palette) measure_palette();
      } catch (const Error& error) {
        faults[role] = error.what();
      }
    });
    for (std::size_t role = 0; role < images_.size(); ++role) {
      if (!faults[role].empty()) fail_in(bundle.path(), "in {}, {}", excerpt(meta.images[role]), faults[role]);
    }
  }

  int sh_degree() const { return sh_degree_; }

  /// False if the rotation or the palette entry is invalid and was replaced by a neutral one.
  bool decode(std::uint64_t index, const SplatRef& splat) const {
    const std::uint8_t* low = pixel(SogMeta::means_low, index);
    const std::uint8_t* high = pixel(SogMeta::means_high, index);
    const std::uint8_t* scale = pixel(SogMeta::scales, index);
    const std::uint8_t* color = pixel(SogMeta::colors, index);
    for (int i = 0; i < 3; ++i) {
      const double logarithm =
          mix(meta_.log_position_low[i], meta_.log_position_high[i], (low[i] | high[i] << 8) / 65535.0);
      // Rounded to float32, as the positions were before they were encoded.
      splat.position[i] = static_cast<float>(std::copysign(std::exp(abs(logarithm)) - 1, logarithm));
      splat.scale[i] = meta_.scale[i][scale[i]];
      splat.sh[0][i] = meta_.color[i][color[i]];
    }
    splat.opacity = meta_.opacity[color[3]];
    const bool has_rotation = decode_rotation(index, splat.rotation);
    return (sh_degree_ == 0 || decode_sh(index, splat.sh.subspan(1))) && has_rotation;
  }

 private:
  const std::uint8_t* pixel(SogMeta::ImageRole role, std::uint64_t index) const {
    return &images_[role].rgba[4 * index];
  }

  void measure_palette() {
    const Image& palette = images_[SogMeta::sh_palette];
    for (int degree = 1; degree <= kMaxShDegree; ++degree) {
      if (std::cmp_equal(palette.width, kPaletteEntriesPerRow * (sh_coefficient_count(degree) - 1)))
        sh_degree_ = degree;
    }
    if (sh_degree_ == 0 || (meta_.states_sh_degree && sh_degree_ != meta_.style.sh_degree)) {
      fail("the palette's width of {} does not fit its SH degree. Export it again.", palette.width);
    }
    palette_size_ = std::min<std::uint64_t>(meta_.palette_size, std::uint64_t{kPaletteEntriesPerRow} * palette.height);
  }

  bool decode_rotation(std::uint64_t index, Float4& rotation) const {
    const std::uint8_t* packed = pixel(SogMeta::quaternions, index);
    const auto component = [&](int i) { return small_component_from_unit(packed[i] / 255.0); };
    const bool is_valid = packed[3] >= kFirstQuaternionTag;
    rotation = is_valid
                   ? complete_quaternion({component(0), component(1), component(2)}, packed[3] - kFirstQuaternionTag)
                   : Float4{1, 0, 0, 0};
    return is_valid;
  }

  bool decode_sh(std::uint64_t index, std::span<Float3> sh) const {
    const std::uint8_t* label = pixel(SogMeta::sh_labels, index);
    const std::size_t entry = label[0] | label[1] << 8;
    if (entry >= palette_size_) return false;
    const std::size_t count = sh_coefficient_count(sh_degree_) - 1;
    const std::uint8_t* codes = pixel(SogMeta::sh_palette, entry * count);
    for (std::size_t i = 0; i < count; ++i, codes += 4)
      sh[i] = {meta_.sh[codes[0]], meta_.sh[codes[1]], meta_.sh[codes[2]]};
    return true;
  }

  const SogMeta& meta_;
  std::vector<Image> images_;
  int sh_degree_ = 0;
  std::uint64_t palette_size_ = 0;
};

/// Delivers `ranges` with at least the degree of `style`, and returns how many splats were partly invalid.
std::uint64_t deliver(SogBundle& bundle, const SogMeta& meta, std::span<const SogIndex::Range> ranges, SplatStyle style,
                      SplatDelivery& delivery) {
  const SogImages images(bundle, meta);
  style.sh_degree = std::max(style.sh_degree, images.sh_degree());
  std::atomic<std::uint64_t> invalid = 0;
  for (const SogIndex::Range& range : ranges) {
    if (range.first + range.count > meta.count) {
      fail_in(bundle.path(), "has {} splats, but its index asks for {}. Export the whole folder again.", meta.count,
              range.first + range.count);
    }
    for_each_batch(range.count, [&](std::uint64_t first, std::size_t count) {
      delivery.add(make_splats(count, style, [&](std::size_t i, const SplatRef& splat) {
        if (!images.decode(range.first + first + i, splat)) ++invalid;
      }));
    });
  }
  return invalid;
}

std::vector<std::string> notes_on(std::uint64_t invalid) {
  if (invalid == 0) return {};
  return {fmt::format("{} splats have an invalid rotation or palette entry and were given a neutral one.", invalid)};
}

SogMeta meta_of_part(const SogBundle& bundle) {
  auto description = parse_sog_description(bundle);
  if (auto* meta = std::get_if<SogMeta>(&description)) return std::move(*meta);
  fail_in(bundle.path(), "is an index, where a meta.json is needed. Export the whole folder again.");
}

FileFacts read_streamed(SogIndex index, const ReadOptions& options, Sink& sink) {
  // The parts may differ in degree, and all are raised to the highest.
  SplatStyle style{.antialiased = true};
  std::uint64_t total = 0;
  for (auto& [path, ranges] : index.parts) {
    const SogMeta meta = meta_of_part(SogBundle(InputFile(path)));
    style = {std::max(style.sh_degree, meta.style.sh_degree), style.antialiased && meta.style.antialiased};
    if (ranges.empty()) ranges.push_back({0, meta.count});
    for (const SogIndex::Range& range : ranges) total += range.count;
  }
  SplatDelivery delivery(options, sink, total);
  std::uint64_t invalid = 0;
  for (const auto& [path, ranges] : index.parts) {
    SogBundle bundle{InputFile(path)};
    invalid += deliver(bundle, meta_of_part(bundle), ranges, style, delivery);
  }
  return delivery.facts(notes_on(invalid));
}

}  // namespace

FileFacts read_sog(const InputFile& file, const ReadOptions& options, Sink& sink) {
  SogBundle bundle(file);
  auto description = parse_sog_description(bundle);
  if (auto* index = std::get_if<SogIndex>(&description)) return read_streamed(std::move(*index), options, sink);
  const SogMeta& meta = std::get<SogMeta>(description);
  const SogIndex::Range all[] = {{0, meta.count}};
  SplatDelivery delivery(options, sink, meta.count);
  const std::uint64_t invalid = deliver(bundle, meta, all, {.antialiased = meta.style.antialiased}, delivery);
  return delivery.facts(notes_on(invalid));
}

}  // namespace scanlight::io
