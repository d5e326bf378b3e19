#include "trace/traced_page.h"

#include <algorithm>
#include <cstring>

#include "format/material_table.h"
#include "format/mesh_planes.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"
#include "math/color.h"
#include "trace/echo.h"

namespace scanlight {
namespace {

constexpr int kTrianglesInLeaf = 4, kDiscsInLeaf = 6, kSplatsInLeaf = 6;

Vec3f linear_color(Word bytes) {
  const std::array<float, 256>& linear = linear_of_byte();
  return {linear[bytes & 255], linear[bytes >> 8 & 255], linear[bytes >> 16 & 255]};
}

Vec3f normal_of(const TracedTriangle& triangle) { return unpack_direction<16>(triangle.normal); }
Vec3f normal_of(const TracedDisc& disc) { return disc.normal; }
/// The longest row of a flat splat's inverse factor lies along its normal.
Vec3f normal_of(const TracedSplat& s) {
  return std::ranges::max({Vec3f{s.xx, 0, 0}, Vec3f{s.yx, s.yy, 0}, Vec3f{s.zx, s.zy, s.zz}}, {},
                          [](const Vec3f& row) { return dot(row, row); });
}

Vec2f extent_of(const TracedTriangle& triangle, const Vec3f& direction) {
  const auto along = [&](int i) { return dot(to_float(triangle.corners[i]), direction); };
  const float a = along(0), b = along(1), c = along(2);
  return {min(a, min(b, c)), max(a, max(b, c))};
}
Vec2f extent_of(const TracedDisc& disc, const Vec3f& direction) {
  const float middle = dot(disc.centre_m, direction);
  const float half = sqrt((1.00001F - square(dot(disc.normal, direction))) / disc.per_radius_squared);
  return {middle - half, middle + half};
}
Vec2f extent_of(const TracedSplat& s, const Vec3f& direction) {
  const float z = direction.z / s.zz, y = (direction.y - s.zy * z) / s.yy,
              x = (direction.x - s.yx * y - s.zx * z) / s.xx;
  const float middle = dot(s.centre_m, direction), half = sqrt((x * x + y * y + z * z) * s.most_halvings) * 1.01F;
  return {middle - half, middle + half};
}

/// The primitives of one page.
template <class Record>
struct Unpacked final : Shapes {
  const PagedAsset& asset;
  const TraceStyle& style;
  Vec3l origin;
  std::vector<Record> records;
  std::vector<Box<float>> boxes;
  std::vector<TriangleCoat> coats;

  Unpacked(const PagedAsset& of, const TraceStyle& in, const Vec3l& from) : asset(of), style(in), origin(from) {}

  Vec3f normal(int item) const override { return normal_of(records[item]); }
  Vec2f extent(std::span<const int> items, const Vec3f& direction) const override {
    Vec2f all{kInfinity, -kInfinity};
    for (const int item : items) {
      const Vec2f own = extent_of(records[item], direction);
      all = {min(all.x, own.x), max(all.y, own.y)};
    }
    return all;
  }

  Affine3f page_from_offset(const Cluster& cluster) const {
    const Vec3d& step_m = asset.info().grid.step_m;
    return cast<float>(Affine3d{diagonal(step_m * cluster.quantum()), step_m * cast<double>(cluster.origin - origin)});
  }

  std::shared_ptr<const Page> pack(int most_in_leaf) const {
    std::vector<Node> nodes;
    nodes.reserve(2 * boxes.size() / (3 * most_in_leaf));
    const std::vector<int> order = build_tree(boxes, this, most_in_leaf, nodes);
    const auto words = [](const auto& items) { return static_cast<int>(std::span(items).size_bytes() / sizeof(Word)); };
    const int first_node = sizeof(TracedHeader) / sizeof(Word), first_record = first_node + words(nodes);
    const TracedHeader header{origin, first_record, first_record + words(records)};
    const auto page = std::make_shared<Page>(header.first_coat + words(coats));
    std::memcpy(page->data(), &header, sizeof(header));
    std::memcpy(page->data() + first_node, nodes.data(), nodes.size() * sizeof(Node));
    const auto put_in_order = [&](const auto& items, Word* out) {
      for (std::size_t i = 0; i < items.size(); ++i, out += sizeof(items[0]) / sizeof(Word))
        std::memcpy(out, &items[order[i]], sizeof(items[0]));
    };
    put_in_order(records, page->data() + header.first_record);
    put_in_order(coats, page->data() + header.first_coat);
    return page;
  }
};

void unpack(const Cluster& cluster, const Word* words, bool coated, Unpacked<TracedTriangle>& out) {
  const MeshPlanes planes(cluster, words);
  const Vec3f base_color = material_at(out.asset.materials()->data(), cluster.material).base_color;
  std::array<Vec3i, kMaxClusterVertices> positions;
  std::array<Word, kMaxClusterVertices> colors;
  std::array<int, kMaxClusterVertices> reflectances;
  for (int i = 0; i < cluster.vertex_count; ++i) {
    positions[i] = planes.offset(i) + cast<int>(cluster.origin - out.origin);
    colors[i] = planes.has(has_vertex_colors) ? planes.colors()[i] : ~0U;
    reflectances[i] = i > 0 && colors[i] == colors[i - 1]
                          ? reflectances[i - 1]
                          : to_root_byte(luminance(base_color * linear_color(colors[i])));
  }
  for (int i = 0; i < cluster.count; ++i) {
    const auto [a, b, c] = planes.corners(i);
    const Vec3f normal =
        cast<float>(cross(cast<double>(positions[b] - positions[a]), cast<double>(positions[c] - positions[a])));
    if (normal == Vec3f{}) continue;
    out.records.push_back({{positions[a], positions[b], positions[c]},
                           pack_direction<16>(normal),
                           reflectances[a] | reflectances[b] << 8 | reflectances[c] << 16});
    out.boxes.push_back({cast<float>(min(positions[a], min(positions[b], positions[c]))),
                         cast<float>(max(positions[a], max(positions[b], positions[c])))});
    if (!coated) continue;
    const auto uv = [&](int vertex) { return planes.has(has_uvs) ? planes.uv(vertex) : Vec2f{}; };
    out.coats.push_back({{uv(a), uv(b), uv(c)},
                         static_cast<int>(colors[a] >> 24 | colors[b] >> 24 << 8 | colors[c] >> 24 << 16),
                         cluster.material});
  }
}

void unpack(const Cluster& cluster, const Word* words, bool /*coated*/, Unpacked<TracedDisc>& out) {
  const AssetInfo& info = out.asset.info();
  const PointPlanes planes(cluster, words);
  const Affine3f page_from_offset = out.page_from_offset(cluster);
  const ClusterClip clip{out.style.clip.is_on() ? &out.style.clip : nullptr, &cluster};
  const float per_intensity = 1.0F / static_cast<float>(max<int>(info.intensity_range[1], 1));
  for (int i = 0; i < cluster.count; ++i) {
    const int word = fetch(planes.discs(), i);
    const float own_radius_m = planes.radius_m(word);
    const float radius_m = fma(own_radius_m, out.style.disc_scale, out.style.disc_radius_m);
    if (!(radius_m > 1e-15F) || (clip.cuts() && !clip.keeps(to_float(planes.offset(i))))) continue;
    const Vec3f normal = planes.is_lone(word) ? Vec3f{} : normalize(planes.normal(word));
    const Vec3f centre_m = fma(normal, planes.lift(word) * own_radius_m, page_from_offset * to_float(planes.offset(i)));
    const float reflectance = (info.attributes & has_intensities) != 0 ? to_float(planes.intensity(i)) * per_intensity
                              : (info.attributes & has_colors) != 0    ? luminance(linear_color(planes.colors()[i]))
                                                                       : kUnknownReflectance;
    out.records.push_back({centre_m, 1 / square(radius_m), normal, min(reflectance, 1.0F)});
    const auto reach_m = [&](float tilt) { return radius_m * sqrt(1.00001F - tilt * tilt); };
    const Vec3f half_m{reach_m(normal.x), reach_m(normal.y), reach_m(normal.z)};
    out.boxes.push_back({centre_m - half_m, centre_m + half_m});
  }
}

void unpack(const Cluster& cluster, const Word* words, bool /*coated*/, Unpacked<TracedSplat>& out) {
  // A splat ends where its alpha is 1 / 255, or a sixteenth of its peak. What lies beyond would hardly move a median,
  // and would double the splats that a ray meets.
  constexpr float kFaintestLog2Alpha = -7.994353F, kMostHalvings = 4;
  constexpr double kHalvingLength = 1.1774100225;  // In standard deviations.
  const TraceStyle& style = out.style;
  const SplatPlanes planes(cluster, words);
  const Affine3f page_from_offset = out.page_from_offset(cluster);
  for (int i = 0; i < cluster.count; ++i) {
    const Vec3d cell = cast<double>(cluster.origin) + cast<double>(planes.position(i)) * cluster.quantum();
    if (!style.clip.keeps(cell)) continue;
    const float distance_m = length(cast<float>(cell * out.asset.info().grid.step_m) - style.reveal_centre_m);
    const float t =
        clamp(style.reveal_phase - min(distance_m * style.reveal_per_m, SplatLook::kRevealSpan), 0.0F, 1.0F);
    const float size = style.splat_scale * t * t * (3 - 2 * t);
    const float log2_opacity = fast_log2(max(planes.opacity(i) * style.splat_opacity, 1e-6F));
    // Merged splats may be more than opaque. None reaches further than a page's margin allows for.
    const float halvings =
        min(min(log2_opacity - kFaintestLog2Alpha, kMostHalvings + max(log2_opacity, 0.0F)), -kFaintestLog2Alpha);
    if (halvings <= 0 || size == 0) continue;
    const Mat3d factor = cast<double>(planes.shape(i)) * (cluster.unit_m * size * kHalvingLength);
    Mat3d c = factor * transpose(factor);
    // A flat splat gets a thickness, so that it has an inverse.
    const double ridge = max(1e-6 * (c.x.x + c.y.y + c.z.z), 1e-14);
    c.x.x += ridge, c.y.y += ridge, c.z.z += ridge;
    const double xx = 1 / sqrt(c.x.x), lyx = c.x.y * xx, lzx = c.x.z * xx;
    const double yy = 1 / sqrt(c.y.y - lyx * lyx), lzy = (c.y.z - lzx * lyx) * yy;
    const double zz = 1 / sqrt(c.z.z - lzx * lzx - lzy * lzy), yx = -lyx * xx * yy;
    const Vec3f upper = cast<float>(Vec3d{xx, yx, yy});
    const Vec3f lower = cast<float>(Vec3d{-(lzx * xx + lzy * yx) * zz, -lzy * yy * zz, zz});
    const Vec3f centre_m = page_from_offset * planes.position(i);
    const Vec3f half_m = cast<float>(Vec3d{sqrt(c.x.x), sqrt(c.y.y), sqrt(c.z.z)}) * (sqrt(halvings) * 1.002F);
    if (!is_finite(half_m + lower)) continue;
    const float reflectance = clamp(luminance(linear_from_srgb(planes.base_color(i))), 0.0F, 1.0F);
    out.records.push_back(
        {centre_m, log2_opacity, upper.x, upper.y, upper.z, lower.x, lower.y, lower.z, reflectance, halvings});
    out.boxes.push_back({centre_m - half_m, centre_m + half_m});
  }
}

template <class Record>
std::shared_ptr<const Page> trace_page(const PagedAsset& asset, const TraceStyle& style, std::uint32_t index,
                                       int most_in_leaf) {
  const std::shared_ptr<const Page> page = asset.read(index);
  const std::span clusters(clusters_of(page->data()), asset.pages()[index].cluster_count);
  // The middle cluster is among the bulk, even if the page holds outliers too.
  Unpacked<Record> out{asset, style, clusters[clusters.size() / 2].origin};
  std::size_t count = 0;
  for (const Cluster& cluster : clusters) count += cluster.count;
  out.records.reserve(count), out.boxes.reserve(count);
  const bool coated = has_coats(asset);
  for (const Cluster& cluster : clusters) {
    if (cluster.own.error_m <= style.error_m && style.error_m < cluster.parent.error_m)
      unpack(cluster, page->data() + cluster.first_word, coated, out);
  }
  return out.pack(most_in_leaf);
}

/// Of full clusters, in a tree whose leaves are half full.
std::uint32_t words_per_cluster(const PagedAsset& asset) {
  const auto words = [](std::size_t record, int count, int most_in_leaf) {
    return count * (record + 2 * sizeof(Node) / (3 * most_in_leaf)) / sizeof(Word);
  };
  if (asset.info().kind == Kind::points) return words(sizeof(TracedDisc), kMaxClusterSize, kDiscsInLeaf);
  if (asset.info().kind == Kind::splats) return words(sizeof(TracedSplat), kMaxClusterSize, kSplatsInLeaf);
  return words(sizeof(TracedTriangle) + (has_coats(asset) ? sizeof(TriangleCoat) : 0), kMaxClusterTriangles,
               kTrianglesInLeaf);
}

}  // namespace

bool has_coats(const PagedAsset& asset) {
  for (int i = 0; i < static_cast<int>(asset.info().material_count); ++i) {
    if (material_at(asset.materials()->data(), i).base_color_texture.present()) return true;
  }
  return asset.has_alpha_masks();
}

std::shared_ptr<const PagedAsset> make_traced_asset(const PagedAsset& source, const TraceStyle& style) {
  const Kind kind = source.info().kind;
  const std::uint32_t cluster_words = words_per_cluster(source);
  std::vector<PageInfo> pages;
  std::vector<std::uint32_t> sources;
  for (std::uint32_t i = 0; i < source.pages().size(); ++i) {
    PageInfo page = source.pages()[i];
    PageBounds& bounds = page.bounds;
    if (bounds.least_error_m > style.error_m || bounds.coarsest_parent.error_m <= style.error_m) continue;
    if (kind == Kind::points) bounds.margin_m = fma(bounds.margin_m, style.disc_scale + kMostLift, style.disc_radius_m);
    bounds.margin_m *= style.splat_scale * 1.01F;
    page.word_count = page.cluster_count * cluster_words;
    pages.push_back(page);
    sources.push_back(i);
  }
  const PageReader reader = [&source, style, kind, sources = std::move(sources)](std::uint32_t page) {
    return kind == Kind::points   ? trace_page<TracedDisc>(source, style, sources[page], kDiscsInLeaf)
           : kind == Kind::splats ? trace_page<TracedSplat>(source, style, sources[page], kSplatsInLeaf)
                                  : trace_page<TracedTriangle>(source, style, sources[page], kTrianglesInLeaf);
  };
  return std::make_shared<const PagedAsset>(AssetInfo{.kind = kind}, std::move(pages), reader, Page{});
}

}  // namespace scanlight
