// The hierarchy of a point cloud. Going up the k-d tree, whenever four or more clusters are without a parent, one
// thinned cluster replaces them all.

#include "cook/discs.h"
#include "cook/record_cook.h"
#include "cook/thin_points.h"

namespace scanlight {
namespace {

class PointBuilder {
 public:
  /// A cluster that has no parent yet.
  struct Open {
    Draft draft;
    Surfels surfels;
    int level = 0;
  };
  struct Branch {
    std::vector<Open> open;
    Pager pager;
  };

  explicit PointBuilder(const AssetInfo& info)
      : grid_(info.grid), attributes_(info.attributes), page_bytes_(page_bytes_for(info.count)) {}

  std::vector<Branch> build(std::span<const PointRecord> points, std::span<const Leaf<Cell>> cells) const {
    const std::vector<Disc> discs = find_discs(points, cells);
    std::vector<Branch> branches(cells.size());
    tbb::parallel_for(std::size_t{0}, cells.size(), [&](std::size_t i) {
      const Cell& cell = cells[i].content;
      branches[i] =
          build_cell(points.subspan(cell.first, cell.count), std::span(discs).subspan(cell.first, cell.count));
    });
    return branches;
  }

  void join(Branch& left, Branch&& right) const {
    constexpr std::size_t kLeastChildren = 4;
    std::ranges::move(right.open, std::back_inserter(left.open));
    if (left.open.size() >= kLeastChildren) replace_open(left);
    left.pager.join(std::move(right.pager), page_bytes_);
  }

  void close(Branch& root) const {
    if (root.open.size() > 1) replace_open(root);
    for (Open& open : root.open) root.pager.add(open.level, std::move(open.draft));
  }

 private:
  Branch build_cell(std::span<const PointRecord> points, std::span<const Disc> discs) const {
    if (points.size() > kMaxClusterSize) {
      const std::size_t left = left_share(points.size(), kMaxClusterSize);
      Branch branch = build_cell(points.first(left), discs.first(left));
      join(branch, build_cell(points.subspan(left), discs.subspan(left)));
      return branch;
    }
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
    Branch branch;
    branch.open.push_back({encode(surfels, 0, 0), std::move(surfels)});
    return branch;
  }

  void replace_open(Branch& branch) const {
    Surfels all;
    all.points.reserve(branch.open.size() * kMaxClusterSize);
    std::vector<Sphere> spheres;
    float child_error_m = 0;
    int level = 0;
    for (const Open& child : branch.open) {
      all.points.insert(all.points.end(), child.surfels.points.begin(), child.surfels.points.end());
      all.discs.insert(all.discs.end(), child.surfels.discs.begin(), child.surfels.discs.end());
      spheres.push_back(child.draft.cluster.own.sphere);
      child_error_m = max(child_error_m, child.draft.cluster.own.error_m);
      level = max(level, child.level + 1);
    }
    Thinned thinned = thin_points(all, step_m());

    // Rounding to an eighth of the spacing, or finer, is part of the error and usually lets a position fit one word.
    const int shift = max(std::ilogb(thinned.spacing_m / 8 / step_m()), 0);
    Draft draft = encode(thinned.surfels, shift, thinned.spare_count);
    spheres.push_back(draft.cluster.own.sphere);
    const double error_m = thinned.spacing_m + std::ldexp(step_m(), shift - 1);
    const Detail detail{enclose(spheres), max(static_cast<float>(error_m), child_error_m * 1.01F)};
    draft.cluster.own = detail;
    draft.cluster.parent.sphere = detail.sphere;
    for (Open& child : branch.open) {
      child.draft.cluster.parent = detail;
      branch.pager.add(child.level, std::move(child.draft));
    }
    branch.open.clear();
    branch.open.push_back({std::move(draft), std::move(thinned.surfels), level});
  }

  Draft encode(const Surfels& surfels, int shift, int spare_count) const {
    Draft draft;
    Cluster& cluster = draft.cluster;
    cluster.count = surfels.points.size();
    cluster.shift = shift;
    cluster.attributes = attributes_ | spare_count << kSpareCountShift;
    cluster.margin_m = std::ranges::max(surfels.discs, {}, &Disc::radius_m).radius_m * (spare_count > 0 ? kSparseSpacing : 1);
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
  std::size_t page_bytes_;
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
