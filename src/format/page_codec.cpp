#include "format/page_codec.h"

#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "base/fail.h"
#include "format/material_table.h"
#include "format/mesh_planes.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"

namespace scanlight {
namespace {

struct Stretch {
  std::uint32_t first_word, count;
};

constexpr int kPositionRoles = 3, kRoles = 20;
using Roles = std::array<std::vector<Stretch>, kRoles>;

/// Every word after the clusters, grouped by the plane that it is in.
Roles roles_of(std::span<const Cluster> clusters, std::uint32_t word_count) {
  Roles roles;
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    const Cluster& cluster = clusters[i];
    const std::uint32_t stride = cluster.vertex_count > 0 ? cluster.vertex_count : cluster.count;
    const std::uint32_t end = i + 1 < clusters.size() ? clusters[i + 1].first_word : word_count;
    const int position_planes = PositionCode(cluster.size).planes;
    for (std::uint32_t word = cluster.first_word, role = 0; word < end; word += roles[role++].back().count) {
      if (role == static_cast<std::uint32_t>(position_planes)) role = kPositionRoles;
      roles[role].push_back({word, role + 1 == kRoles ? end - word : min(stride, end - word)});
    }
  }
  return roles;
}

std::size_t words_in(std::span<const Stretch> stretches) {
  std::size_t count = 0;
  for (const Stretch& stretch : stretches) count += stretch.count;
  return count;
}

/// Rows of `width` bytes become `width` rows.
template <std::size_t Width>
void split_bytes(const std::uint8_t* __restrict in, std::size_t count, std::uint8_t* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < Width; ++byte) out[byte * count + i] = in[i * Width + byte];
  }
}
template <std::size_t Width>
void join_bytes(const std::uint8_t* __restrict in, std::size_t count, std::uint8_t* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < Width; ++byte) out[i * Width + byte] = in[byte * count + i];
  }
}

class Compressor {
 public:
  explicit Compressor(std::size_t size) : bytes_(ZSTD_compressBound(size) + 1024) {
    ZSTD_CCtx_reset(context(), ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(context(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setPledgedSrcSize(context(), size);
  }

  /// Each piece ends a block, and so gets entropy tables of its own.
  void add(const void* data, std::size_t size, ZSTD_EndDirective directive = ZSTD_e_flush) {
    ZSTD_inBuffer in{data, size, 0};
    const std::size_t status = ZSTD_compressStream2(context(), &out_, &in, directive);
    if (status != 0) fail("a page could not be compressed: {}.", ZSTD_getErrorName(status));
  }
  Bytes finish() {
    add(nullptr, 0, ZSTD_e_end);
    return {bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(out_.pos)};
  }

 private:
  static ZSTD_CCtx* context() {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> owned(ZSTD_createCCtx(), ZSTD_freeCCtx);
    return owned.get();
  }

  Bytes bytes_;
  ZSTD_outBuffer out_{bytes_.data(), bytes_.size(), 0};
};

/// The words that a cluster's planes take, or 0 if it is not a cluster of this asset.
std::uint32_t words_if_valid(const Cluster& cluster, const PageInfo& page, const AssetInfo& asset) {
  const Box<std::int64_t>& box = page.bounds.box;
  const bool fits = cluster.count > 0 && cluster.count <= kMaxClusterSize &&
                    max_component(-cast<double>(cluster.size)) <= 0 && cluster.shift < 62 &&
                    box.contains(cluster.origin) && (cluster.vertex_count > 0) == (asset.kind == Kind::mesh);
  if (!fits) return 0;
  if (asset.kind == Kind::points) return PointPlanes<Word>(cluster, nullptr).word_count();
  if (asset.kind == Kind::splats)
    return cluster.attributes == asset.attributes ? SplatPlanes<Word>(cluster, nullptr).word_count() : 0;
  const bool mesh_fits = cluster.vertex_count <= kMaxClusterVertices && cluster.material < asset.material_count;
  return mesh_fits ? MeshPlanes<Word>(cluster, nullptr).word_count() : 0;
}

bool corners_are_valid(const Cluster& cluster, const Page& page) {
  const MeshPlanes planes(cluster, page.data() + cluster.first_word);
  for (int i = 0; i < cluster.count; ++i) {
    if (max_component(planes.corners(i)) >= cluster.vertex_count) return false;
  }
  return true;
}

bool is_valid(const TextureRecord& texture, std::size_t word_count) {
  if (texture.levels == 0) return true;
  if (texture.levels < 0 || texture.levels > TextureRecord::kMaxLevels || min(texture.width, texture.height) < 1)
    return false;
  for (int level = 0; level < texture.levels; ++level) {
    const std::int64_t size = std::int64_t{max(texture.width >> level, 1)} * max(texture.height >> level, 1);
    if (texture.first_word[level] < 0 || texture.first_word[level] + size > static_cast<std::int64_t>(word_count))
      return false;
  }
  return max(texture.width, texture.height) < 1 << TextureRecord::kMaxLevels;
}

}  // namespace

Bytes pack_page(const Page& page, std::uint32_t cluster_count) {
  Compressor compressor(page.size() * sizeof(Word));
  std::vector<std::uint8_t> split(cluster_count * sizeof(Cluster));
  split_bytes<sizeof(Cluster)>(reinterpret_cast<const std::uint8_t*>(page.data()), cluster_count, split.data());
  compressor.add(split.data(), split.size());

  Page words;
  for (const std::vector<Stretch>& role : roles_of({clusters_of(page.data()), cluster_count}, page.size())) {
    words.clear();
    for (const Stretch& stretch : role)
      words.insert(words.end(), &page[stretch.first_word], &page[stretch.first_word] + stretch.count);
    split.resize(words.size() * sizeof(Word));
    split_bytes<sizeof(Word)>(reinterpret_cast<const std::uint8_t*>(words.data()), words.size(), split.data());
    for (std::size_t first = 0; first < split.size(); first += words.size())
      compressor.add(&split[first], words.size());
  }
  return compressor.finish();
}

std::optional<Page> unpack_page(std::span<const std::byte> bytes, const PageInfo& page, const AssetInfo& asset) {
  thread_local std::vector<std::uint8_t> split;
  thread_local Page words;
  split.resize(page.bytes());
  if (ZSTD_decompress(split.data(), split.size(), bytes.data(), bytes.size()) != split.size()) return std::nullopt;
  Page result(page.word_count);
  join_bytes<sizeof(Cluster)>(split.data(), page.cluster_count, reinterpret_cast<std::uint8_t*>(result.data()));

  const std::span clusters(clusters_of(result.data()), page.cluster_count);
  std::uint32_t next_word = page.cluster_count * kClusterWords;
  const std::uint8_t* in = split.data() + next_word * sizeof(Word);
  for (const Cluster& cluster : clusters) {
    const std::uint32_t size = words_if_valid(cluster, page, asset);
    if (size == 0 || cluster.first_word != next_word) return std::nullopt;
    next_word += size;
  }
  if (next_word != page.word_count) return std::nullopt;

  for (const std::vector<Stretch>& role : roles_of(clusters, page.word_count)) {
    words.resize(words_in(role));
    join_bytes<sizeof(Word)>(in, words.size(), reinterpret_cast<std::uint8_t*>(words.data()));
    in += words.size() * sizeof(Word);
    const Word* from = words.data();
    for (const Stretch& stretch : role) {
      std::copy_n(from, stretch.count, &result[stretch.first_word]);
      from += stretch.count;
    }
  }
  const auto sound = [&](const Cluster& cluster) {
    return asset.kind != Kind::mesh || corners_are_valid(cluster, result);
  };
  if (!std::ranges::all_of(clusters, sound)) return std::nullopt;
  return result;
}

Bytes pack_materials(const Page& table) {
  Compressor compressor(table.size() * sizeof(Word));
  compressor.add(table.data(), table.size() * sizeof(Word));
  return compressor.finish();
}

std::optional<Page> unpack_materials(std::span<const std::byte> bytes, std::uint32_t material_count) {
  // The table grows as it is decoded, so a false size allocates little.
  constexpr std::size_t kMostWords = std::size_t{1} << 31;
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const std::uint64_t promised = ZSTD_getFrameContentSize(bytes.data(), bytes.size()) / sizeof(Word);
  if (promised >= kMostWords || promised < std::uint64_t{material_count} * kMaterialWords) return std::nullopt;
  Page table;
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  while (table.size() < promised) {
    const std::size_t done = table.size() * sizeof(Word);
    table.resize(min<std::uint64_t>(promised, 2 * table.size() + (1 << 20)));
    ZSTD_outBuffer out{table.data(), table.size() * sizeof(Word), done};
    if (ZSTD_isError(ZSTD_decompressStream(context.get(), &out, &in)) != 0 || out.pos != out.size) return std::nullopt;
  }
  for (std::uint32_t i = 0; i < material_count; ++i) {
    MaterialRecord material = material_at(table.data(), static_cast<int>(i));
    for (const TextureRecord* texture : material.textures()) {
      if (!is_valid(*texture, table.size())) return std::nullopt;
    }
  }
  return table;
}

}  // namespace scanlight
