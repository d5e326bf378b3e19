#include "format/scan_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <fstream>

#include "base/fail.h"
#include "format/info_codec.h"
#include "format/page_codec.h"

namespace scanlight {
namespace {

static_assert(std::endian::native == std::endian::little, "Files hold these structs as they are in memory.");

/// A range of the file.
struct Stored {
  std::uint64_t offset = 0, size = 0, checksum = 0;
};

struct Header {
  std::array<char, 8> magic{};
  std::uint32_t version = kScanVersion, reserved = 0;
  std::uint64_t file_size = 0;
  Stored directory;
  std::uint64_t checksum = 0;  ///< Of the fields above.
};

using Tag = std::array<char, 4>;
constexpr Tag kInfo{'I', 'N', 'F', 'O'}, kPages{'P', 'A', 'G', 'E'}, kMaterials{'M', 'A', 'T', 'L'};
constexpr Tag kCollider{'C', 'O', 'L', 'L'};

struct Section {
  Tag tag{};
  std::uint32_t required = 1;  ///< A reader that does not know the tag may skip the section only if this is 0.
  Stored stored;
};

struct PageEntry {
  PageInfo info;
  Stored stored;
};

constexpr std::uint32_t kMostPageWords = 1 << 22;

std::uint64_t checksum_of(std::span<const std::byte> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }
std::uint64_t checksum_of(const Header& header) { return XXH3_64bits(&header, offsetof(Header, checksum)); }

class ScanWriter final : public AssetWriter {
 public:
  explicit ScanWriter(const std::filesystem::path& path) : file_(path) { file_.append(Bytes(sizeof(Header))); }

  void prepare(NewPage& page) const override {
    page.packed = pack_page(std::exchange(page.words, {}), page.info.cluster_count);
  }
  void add(NewPage page) override { pages_.push_back({page.level, {page.info, append(page.packed)}}); }

  std::shared_ptr<const PagedAsset> finish(AssetInfo info, Page materials) override {
    sort_by_level(pages_);
    std::vector<PageEntry> table(pages_.size());
    std::ranges::transform(pages_, table.begin(), &LevelledEntry::entry);
    const std::string text = encode_info(info);
    std::vector<Section> sections{{kInfo, 1, append(std::as_bytes(std::span(text)))},
                                  {kPages, 1, append(std::as_bytes(std::span(table)))}};
    if (!materials.empty()) sections.push_back({kMaterials, 1, append(pack_materials(materials))});

    Header header{.directory = append(std::as_bytes(std::span(sections)))};
    std::ranges::copy(kScanMagic, header.magic.begin());
    header.file_size = file_.size();
    header.checksum = checksum_of(header);
    file_.write(0, std::as_bytes(std::span(&header, 1)));
    file_.commit(OutputFile::Durability::power_loss);
    return open_scan_file(file_.path());
  }

 private:
  struct LevelledEntry {
    int level;
    PageEntry entry;
  };

  Stored append(std::span<const std::byte> bytes) {
    const Stored stored{file_.size(), bytes.size(), checksum_of(bytes)};
    file_.append(bytes);
    return stored;
  }

  OutputFile file_;
  std::vector<LevelledEntry> pages_;
};

[[noreturn]] void fail_damaged(const InputFile& file, std::string_view part, std::uint64_t offset) {
  fail_in(file.path(), "is damaged: {} at byte {} fails its check. Copy or import it again.", part, offset);
}

Bytes read_checked(const InputFile& file, const Stored& stored, std::string_view part) {
  Bytes bytes = file.read(stored.offset, stored.size);
  if (checksum_of(bytes) != stored.checksum) fail_damaged(file, part, stored.offset);
  return bytes;
}

template <class T>
std::vector<T> read_table(const InputFile& file, const Stored& stored, std::string_view part) {
  const Bytes bytes = read_checked(file, stored, part);
  if (bytes.size() % sizeof(T) != 0) fail_damaged(file, part, stored.offset);
  std::vector<T> table(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(table)).begin());
  return table;
}

Header read_header(const InputFile& file) {
  Header header;
  file.read(0, std::as_writable_bytes(std::span(&header, 1)));
  if (!std::ranges::equal(header.magic, kScanMagic))
    fail_in(file.path(), "is damaged, or is not a .scan asset: it starts with other bytes.");
  if (header.checksum != checksum_of(header)) fail_damaged(file, "the header", 0);
  if (header.version != kScanVersion) {
    fail_in(file.path(), "has format version {}, and this scanlight reads version {}. Upgrade scanlight.",
            header.version, kScanVersion);
  }
  if (header.file_size > file.size()) {
    fail_in(file.path(), "is cut short: it has {} of {} bytes. Copy or import it again.", file.size(),
            header.file_size);
  }
  return header;
}

bool is_valid(const PageEntry& page, const AssetInfo& asset) {
  const Vec3l slack = cast<std::int64_t>(Vec3d{2, 2, 2} + Vec3d{1, 1, 1} * (max_component(asset.bounds_m.size()) /
                                                                            -max_component(-asset.grid.step_m) / 4));
  const Box<std::int64_t> all{asset.grid.nearest(asset.bounds_m.low) - slack,
                              asset.grid.nearest(asset.bounds_m.high) + slack};
  const PageInfo& info = page.info;
  return info.word_count <= kMostPageWords && info.cluster_count > 0 &&
         info.cluster_count <= info.word_count / kClusterWords && page.stored.size <= 2 * info.bytes() + 1024 &&
         all.contains(info.bounds.box.low) && all.contains(info.bounds.box.high);
}

}  // namespace

std::unique_ptr<AssetWriter> write_to_scan_file(const std::filesystem::path& path) {
  return std::make_unique<ScanWriter>(path);
}

void add_scan_collider(const std::filesystem::path& path, std::span<const std::byte> collider) {
  const InputFile file(path);
  Header header = read_header(file);
  std::vector<Section> sections = read_table<Section>(file, header.directory, "the directory");
  // The directory is the last thing in the file, so the section takes its place.
  const std::uint64_t start = header.directory.offset;
  sections.push_back({kCollider, 0, {start, collider.size(), checksum_of(collider)}});
  const std::span directory = std::as_bytes(std::span(sections));
  header.directory = {start + collider.size(), directory.size(), checksum_of(directory)};
  header.file_size = header.directory.offset + directory.size();
  header.checksum = checksum_of(header);
  std::fstream out(path, std::ios::in | std::ios::out | std::ios::binary);
  out.seekp(static_cast<std::streamoff>(start)) << as_text(collider) << as_text(directory);
  out.seekp(0) << as_text(std::as_bytes(std::span(&header, 1)));
  if (!out.flush()) fail_in(path, "could not take its collider. Check that the disk has room.");
}

std::function<Bytes()> find_scan_collider(const std::filesystem::path& path) {
  const auto file = std::make_shared<const InputFile>(path);
  for (const Section& section : read_table<Section>(*file, read_header(*file).directory, "the directory")) {
    if (section.tag == kCollider)
      return [file, section] { return read_checked(*file, section.stored, "the collider"); };
  }
  return {};
}

std::shared_ptr<const PagedAsset> open_scan_file(const std::filesystem::path& path) {
  const auto file = std::make_shared<const InputFile>(path);
  const Header header = read_header(*file);
  const std::vector<Section> sections = read_table<Section>(*file, header.directory, "the directory");
  for (const Section& section : sections) {
    if (section.required != 0 && section.tag != kInfo && section.tag != kPages && section.tag != kMaterials) {
      fail_in(path, "needs a later scanlight: it has a section {:?}. Upgrade scanlight.",
              std::string_view(section.tag.data(), 4));
    }
  }
  const auto find = [&](const Tag& tag) {
    const auto section = std::ranges::find(sections, tag, &Section::tag);
    if (section == sections.end()) fail_damaged(*file, "the directory", header.directory.offset);
    return section->stored;
  };

  std::optional<AssetInfo> info = decode_info(as_text(read_checked(*file, find(kInfo), "the description")));
  if (!info) fail_damaged(*file, "the description", find(kInfo).offset);
  info->file_checksum = header.checksum;
  std::vector<PageEntry> entries = read_table<PageEntry>(*file, find(kPages), "the page table");
  std::vector<PageInfo> pages;
  for (const PageEntry& entry : entries) {
    if (info->count == 0 || !is_valid(entry, *info)) fail_damaged(*file, "the page table", find(kPages).offset);
    pages.push_back(entry.info);
  }
  std::optional<Page> materials = Page();
  if (info->material_count > 0)
    materials = unpack_materials(read_checked(*file, find(kMaterials), "the materials"), info->material_count);
  if (!materials) fail_damaged(*file, "the materials", find(kMaterials).offset);

  PageReader reader = [file, entries = std::move(entries), asset = *info](std::uint32_t index) {
    const PageEntry& entry = entries[index];
    std::optional<Page> page = unpack_page(read_checked(*file, entry.stored, "the page"), entry.info, asset);
    if (!page) fail_damaged(*file, "the page", entry.stored.offset);
    return std::make_shared<const Page>(std::move(*page));
  };
  return std::make_shared<const PagedAsset>(std::move(*info), std::move(pages), std::move(reader),
                                            std::move(*materials));
}

}  // namespace scanlight
