// Clusters of points, and thinned ones above them.

#include "cook/discs.h"
#include "cook/record_cook.h"
#include "cook/thin_points.h"
#include "cook/tree_builder.h"

namespace scanlight {
namespace {

class PointBuilder : public TreeBuilder<PointBuilder, Surfels> {
 public:
  explicit PointBuilder(const AssetInfo& info) : TreeBuilder(info), grid_(info.grid), attributes_(info.attributes) {}

  std::vector<Branch> build(std::span<const PointRecord> points, std::span<const Leaf<Cell>> cells) const {
    const std::vector<Disc> discs = find_discs(points, cells);
    return build_cells(cells, [&](const Cell& run) {
      return leaf(points.subspan(run.first, run.count), std::span(discs).subspan(run.first, run.count));
    });
  }

  Encoded<Surfels> coarsen(std::span<const Surfels> children, int /*level*/) const {
    Surfels all;
    all.points.reserve(children.size() * kMaxClusterSize);
    for (const Surfels& child : children) {
      all.points.insert(all.points.end(), child.points.begin(), child.points.end());
      all.discs.insert(all.discs.end(), child.discs.begin(), child.discs.end());
    }
    Thinned thinned = thin_points(all, step_m());
    // Rounding to an eighth of the spacing, or finer, is part of the error and usually lets a position fit one word.
    const int shift = max(std::ilogb(thinned.spacing_m / 8 / step_m()), 0);
    return {encode(thinned.surfels, shift, thinned.spare_count), std::move(thinned.surfels),
            thinned.spacing_m + std::ldexp(step_m(), shift - 1)};
  }

 private:
  Encoded<Surfels> leaf(std::span<const PointRecord> points, std::span<const Disc> discs) const {
    Surfels surfels{{points.begin(), points.end()}, {discs.begin(), discs.end()}};
    for (std::size_t i = 0; i < points.size(); ++i) {
      Disc& disc = surfels.discs[i];
      disc.radius_m = max(disc.radius_m, static_cast<float>(step_m() / 2));
      if (points[i].normal == PointRecord::kNoNormal) {
        surfels.points[i].normal = disc.normal;
      } else {
        disc.lift_m *= dot(normalize(PointPlanes<Word>::normal(int{points[i].normal})),
                           normalize(PointPlanes<Word>::normal(int{disc.normal})));
      }
    }
    return {encode(surfels, 0, 0), std::move(surfels)};
  }

  Draft encode(const Surfels& surfels, int shift, int spare_count) const {
    Draft draft;
    Cluster& cluster = draft.cluster;
    cluster.count = surfels.points.size();
    cluster.shift = shift;
    cluster.attributes = attributes_ | spare_count << kSpareCountShift;
    cluster.margin_m =
        std::ranges::max(surfels.discs, {}, &Disc::radius_m).radius_m * (spare_count > 0 ? kSparseSpacing : 1);
    const std::vector<Vec3i> offsets = bound_cluster(grid_, cells_of<PointRecord>(grid_, surfels.points), cluster);
    draft.words.resize(PointPlanes<Word>(cluster, nullptr).word_count());
    const PointPlanes planes(cluster, draft.words.data());
    for (int i = 0; i < cluster.count; ++i) {
      const PointRecord& point = surfels.points[i];
      planes.set_offset(i, offsets[i]);
      planes.colors()[i] = point.color;
      const Disc& disc = surfels.discs[i];
      planes.discs()[i] = planes.pack_disc(point.normal, disc.radius_m, disc.lift_m, disc.patch == Patch::line);
      if (planes.with_intensities) planes.intensities()[i / 2] |= Word{point.intensity} << (i % 2 * 16);
    }
    return draft;
  }

  double step_m() const { return max_component(grid_.step_m); }

  Grid grid_;
  std::uint16_t attributes_;
};

class PointCook final : public Cook<Points> {
 public:
  explicit PointCook(const CookOptions& options) : records_(options) {}

  void add(const Points& batch) override {
    constexpr Word kGrey = 0xB4B4B4;  // For a tile without colour among tiles with it.
    Word any_color = 0, any_intensity = 0, any_class = 0;
    for (std::size_t i = 0; i < batch.positions.size(); ++i) {
      PointRecord record{to_vec(batch.positions[i]), kGrey};
      if (!batch.colors.empty())
        any_color |= record.color = batch.colors[i][0] | batch.colors[i][1] << 8 | batch.colors[i][2] << 16;
      if (!batch.intensities.empty()) any_intensity |= record.intensity = batch.intensities[i];
      if (!batch.classes.empty()) {
        record.color |= Word{batch.classes[i]} << 24;
        any_class |= batch.classes[i];
      }
      if (!batch.normals.empty() && is_finite(to_vec(batch.normals[i])) && to_vec(batch.normals[i]) != Vec3f{}) {
        record.normal = pack_point_normal(to_vec(batch.normals[i]));
        attributes_ |= has_normals;
      }
      records_.add(record);
    }
    attributes_ |= (any_color != 0 ? has_colors : 0) | (any_intensity != 0 ? has_intensities : 0) |
                   (any_class != 0 ? has_classes : 0);
  }

  std::uint64_t page_bytes() const override { return records_.count() * 22; }

  std::shared_ptr<const PagedAsset> finish(AssetInfo info, const std::optional<Grid>& grid,
                                           AssetWriter& writer) override {
    info.kind = Kind::points;
    info.attributes = attributes_;
    records_.describe(info, "points");
    if (info.count > 0) {
      std::vector<PointRecord> samples = records_.samples();
      std::ranges::sort(samples, {}, &PointRecord::intensity);
      info.intensity_range = {samples[samples.size() / 100].intensity,
                              samples[samples.size() - 1 - samples.size() / 100].intensity};
      info.grid = grid ? *grid : fit_grid(info, 1e-3, 1e-6, 60);
      records_.build(info, PointBuilder(info), writer);
    }
    return writer.finish(std::move(info), {});
  }

 private:
  RecordCook<PointRecord> records_;
  std::uint16_t attributes_ = 0;
};

}  // namespace

std::unique_ptr<Cook<Points>> cook_points(const CookOptions& options) { return std::make_unique<PointCook>(options); }

}  // namespace scanlight
