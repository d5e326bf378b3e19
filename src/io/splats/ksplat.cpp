#include "io/splats/ksplat.h"

#include "io/splats/batch.h"
#include "io/splats/encodings.h"
#include "math/lanes.h"

namespace scanlight::io {
namespace {

constexpr std::uint64_t kHeaderBytes = 4096;
constexpr std::uint64_t kSectionHeaderBytes = 1024;

struct Header {
  std::uint8_t major_version, minor_version;
  std::uint32_t max_section_count, section_count, max_splat_count, splat_count;
  std::uint16_t level;
  Float3 scene_centre;
  float sh_low, sh_high;  ///< The range of 8-bit SH; zero for the default.
};
static_assert(sizeof(Header) == 44);

/// Above level 0, positions are 16-bit offsets from the centre of a bucket. Full buckets come before partial ones.
struct SectionHeader {
  std::uint32_t count, max_count, full_bucket_size, bucket_count;
  float bucket_side;
  std::uint16_t bucket_bytes;
  std::uint32_t half_range, storage_bytes, full_bucket_count, partial_bucket_count;
  std::uint16_t sh_degree;
};
static_assert(sizeof(SectionHeader) == 44);

/// A section's data is the sizes of its partial buckets, the centres of all its buckets, and its records.
struct Section {
  SectionHeader header;
  std::uint64_t sizes_offset, centres_offset, records_offset, record_bytes;
};

template <class T>
T read_struct(const InputFile& file, std::uint64_t offset) {
  return load_unaligned<T>(file.read(offset, sizeof(T)).data());
}

[[noreturn]] void fail_damaged(const InputFile& file, std::string_view fault) {
  fail_in(file.path(), "{}. It is damaged or not a .ksplat file: copy or export it again.", fault);
}

std::vector<Section> read_sections(const InputFile& file, const Header& header) {
  std::vector<Section> sections;
  std::uint64_t offset = kHeaderBytes + header.max_section_count * kSectionHeaderBytes;
  std::uint64_t total = 0;
  for (std::uint32_t i = 0; i < header.max_section_count; ++i) {
    const auto stated = read_struct<SectionHeader>(file, kHeaderBytes + i * kSectionHeaderBytes);
    if (stated.sh_degree > kMaxShDegree || stated.count > stated.max_count) {
      fail_damaged(file, fmt::format("section {} has an impossible SH degree or count", i + 1));
    }
    const std::uint64_t sh_bytes = (3 * (sh_coefficient_count(stated.sh_degree) - 1)) * (4 >> header.level);
    Section section{stated, offset, offset + 4 * std::uint64_t{stated.partial_bucket_count}};
    section.records_offset = section.centres_offset + std::uint64_t{stated.bucket_bytes} * stated.bucket_count;
    section.record_bytes = (header.level == 0 ? 44 : 24) + sh_bytes;
    offset = section.records_offset + section.record_bytes * stated.max_count;
    if (offset > file.size()) {
      fail_damaged(file, fmt::format("is cut short: section {} ends at byte {} of {}", i + 1, offset, file.size()));
    }
    total += stated.count;
    if (stated.count > 0) sections.push_back(section);
  }
  if (total != header.splat_count) {
    fail_damaged(file, fmt::format("promises {} splats, but its sections hold {}", header.splat_count, total));
  }
  return sections;
}

/// Gives the centre of each splat's bucket, in the order of the splats.
class BucketWalk {
 public:
  BucketWalk(const InputFile& file, const Section& section)
      : file_(file),
        header_(section.header),
        sizes_(file.read(section.sizes_offset, section.centres_offset - section.sizes_offset)),
        centres_(file.read(section.centres_offset, sizeof(Float3) * header_.bucket_count)) {}

  Float3 next() {
    while (left_ == 0) {
      const std::uint64_t known = std::uint64_t{header_.full_bucket_count} + header_.partial_bucket_count;
      if (opened_ >= std::min<std::uint64_t>(known, header_.bucket_count))
        fail_damaged(file_, "has splats in no bucket");
      left_ = opened_ < header_.full_bucket_count
                  ? header_.full_bucket_size
                  : load_unaligned<std::uint32_t>(&sizes_[4 * (opened_ - header_.full_bucket_count)]);
      ++opened_;
    }
    --left_;
    return load_unaligned<Float3>(&centres_[sizeof(Float3) * (opened_ - 1)]);
  }

 private:
  const InputFile& file_;
  SectionHeader header_;
  Bytes sizes_;
  Bytes centres_;
  std::uint64_t opened_ = 0;
  std::uint32_t left_ = 0;
};

void decode(const Header& file, const SectionHeader& section, const std::byte* record, const Float3& centre,
            const SplatRef& splat) {
  const auto take = [&](std::size_t bytes) { return std::exchange(record, record + bytes); };
  const auto take_real = [&] {
    return file.level == 0 ? load_unaligned<float>(take(4)) : from_half(load_unaligned<std::uint16_t>(take(2)));
  };
  const double half_range = section.half_range != 0 ? section.half_range : 32767;
  const double step = section.bucket_side / 2.0 / half_range;
  for (int i = 0; i < 3; ++i) {
    splat.position[i] =
        file.level == 0 ? take_real() : centre[i] + (load_unaligned<std::uint16_t>(take(2)) - half_range) * step;
  }
  for (float& extent : splat.scale) extent = take_real();
  for (float& component : splat.rotation) component = take_real();
  set_rgba(splat, take(4));

  const double low = file.sh_low != 0 ? file.sh_low : -1.5;
  const double high = file.sh_high != 0 ? file.sh_high : 1.5;
  for (int band = 1; band <= section.sh_degree; ++band) {
    for (int channel = 0; channel < 3; ++channel) {
      for (Float3& coefficient : splat.sh.subspan(band * band, 2 * band + 1)) {
        coefficient[channel] =
            file.level < 2 ? take_real() : static_cast<float>(mix(low, high, unit_from_byte(*take(1))));
      }
    }
  }
}

}  // namespace

FileFacts read_ksplat(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_bytes(file);
  const auto header = read_struct<Header>(file, 0);
  if (header.major_version != 0 || header.minor_version < 1 || header.level > 2) {
    fail_in(file.path(), "has the unknown .ksplat version {}.{} or compression level {}. Export it again as PLY.",
            header.major_version, header.minor_version, header.level);
  }
  const std::vector<Section> sections = read_sections(file, header);
  SplatStyle style;
  for (const Section& section : sections) style.sh_degree = std::max<int>(style.sh_degree, section.header.sh_degree);

  SplatDelivery delivery(options, sink, header.splat_count);
  for (const Section& section : sections) {
    std::optional<BucketWalk> buckets;
    if (header.level > 0) buckets.emplace(file, section);
    for_each_batch(section.header.count, [&](std::uint64_t first, std::size_t count) {
      const Bytes records =
          file.read(section.records_offset + first * section.record_bytes, count * section.record_bytes);
      std::vector<Float3> centres(count);
      if (buckets) std::ranges::generate(centres, [&] { return buckets->next(); });
      delivery.add(make_splats(count, style, [&](std::size_t i, const SplatRef& splat) {
        decode(header, section.header, &records[i * section.record_bytes], centres[i], splat);
      }));
    });
  }
  return delivery.facts();
}

}  // namespace scanlight::io
