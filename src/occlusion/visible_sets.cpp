#include "occlusion/visible_sets.h"

#include <zstd.h>

#include <algorithm>
#include <bit>

#include "base/fail.h"

namespace scanlight {
namespace {

constexpr std::uint64_t kMostPages = std::uint64_t{1} << 28;

struct Header {
  VisibleSets::Layout layout;
  std::uint64_t objects = 0;
};
static_assert(sizeof(Header) == 80);

}  // namespace

void PageSet::add(const PageSet& more) { std::ranges::transform(words_, more.words_, words_.begin(), std::bit_or()); }

bool PageSet::has_any(std::uint64_t first, std::uint64_t count) const {
  for (const std::uint64_t end = first + count; first < end; first = (first | 63) + 1) {
    const std::uint64_t rest = words_[first / 64] >> first % 64;
    if (rest != 0 && first + std::countr_zero(rest) < end) return true;
  }
  return false;
}

std::uint64_t PageSet::count() const {
  std::uint64_t count = 0;
  for (const std::uint64_t word : words_) count += std::popcount(word);
  return count;
}

Bytes VisibleSets::pack(std::span<PageSet> sets) {
  std::vector<std::uint64_t> words;
  for (PageSet& set : sets) words.insert(words.end(), set.words().begin(), set.words().end());
  Bytes block(ZSTD_compressBound(words.size() * sizeof(words[0])));
  block.resize(ZSTD_compress(block.data(), block.size(), words.data(), words.size() * sizeof(words[0]), 9));
  return block;
}

Bytes VisibleSets::encode() const {
  Bytes bytes;
  const auto append = [&](const auto& values) {
    std::ranges::copy(std::as_bytes(std::span(values)), std::back_inserter(bytes));
  };
  append(std::array{Header{layout, first_pages.size() - 1}});
  append(first_pages);
  for (const Bytes& block : blocks) append(block);
  return bytes;
}

std::optional<VisibleSets> VisibleSets::decode(std::span<const std::byte> bytes) {
  const auto take = [&](auto values) {
    std::ranges::copy(bytes.first(values.size_bytes()), std::as_writable_bytes(values).begin());
    bytes = bytes.subspan(values.size_bytes());
  };
  Header header;
  if (bytes.size() < sizeof(header)) return std::nullopt;
  take(std::span(&header, 1));
  if (header.objects >= bytes.size() / sizeof(std::uint64_t)) return std::nullopt;
  VisibleSets sets{header.layout, std::vector<std::uint64_t>(header.objects + 1)};
  take(std::span(sets.first_pages));
  const Vec3d cells = cast<double>(header.layout.cells);
  if (!std::ranges::is_sorted(sets.first_pages) || sets.first_pages.back() > kMostPages || max_component(-cells) > -1 ||
      cells.x * cells.y * cells.z > kMostCells)
    return std::nullopt;
  const std::uint64_t set_bytes = ceil_div(sets.first_pages.back(), 64) * sizeof(std::uint64_t);
  for (std::int64_t left = sets.cell_count(); left > 0; left -= kCellsPerBlock) {
    const std::size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0 ||
        ZSTD_getFrameContentSize(bytes.data(), size) != set_bytes * min<std::int64_t>(left, kCellsPerBlock))
      return std::nullopt;
    take(std::span(sets.blocks.emplace_back(size)));
  }
  return sets;
}

Box3d VisibleSets::box_of(std::int64_t cell) const {
  const Vec3l place{cell % layout.cells.x, cell / layout.cells.x % layout.cells.y,
                    cell / layout.cells.x / layout.cells.y};
  const Vec3d low_m = layout.origin_m + layout.cell_m * cast<double>(place);
  return {low_m, low_m + layout.cell_m};
}

std::optional<std::int64_t> VisibleSets::cell_at(const Vec3d& point_m) const {
  std::int64_t cell = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const double place = (point_m[axis] - layout.origin_m[axis]) / layout.cell_m[axis];
    if (!(place >= 0 && place < static_cast<double>(layout.cells[axis]))) return std::nullopt;
    cell = cell * layout.cells[axis] + static_cast<std::int64_t>(place);
  }
  return cell;
}

PageSet VisibleSets::set_of(std::int64_t cell) const {
  PageSet set(first_pages.back());
  const Bytes& block = blocks[cell / kCellsPerBlock];
  std::vector<std::uint64_t> words(kCellsPerBlock * set.words().size());
  if (ZSTD_isError(ZSTD_decompress(words.data(), words.size() * sizeof(words[0]), block.data(), block.size())) != 0)
    fail("the visible sets are damaged. Run `scanlight bake --visibility` again.");
  std::ranges::copy(std::span(words).subspan(cell % kCellsPerBlock * set.words().size(), set.words().size()),
                    set.words().begin());
  return set;
}

bool VisibleSets::may_see(const PageSet& set, int object, const IndexRun& pages) const {
  if (object + 1 >= std::ssize(first_pages)) return true;
  const std::uint64_t first = first_pages[object] + pages.first;
  return first + pages.count > first_pages[object + 1] || set.has_any(first, pages.count);
}

}  // namespace scanlight
