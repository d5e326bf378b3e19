// Clusters of splats, and merged ones above them.

#include "base/fail.h"
#include "cook/merge_splats.h"
#include "cook/record_cook.h"
#include "cook/tree_builder.h"
#include "math/axes.h"

namespace scanlight {
namespace {

std::optional<SplatRecord> make_record(const Splats& batch, std::size_t index) {
  const int coefficients = sh_coefficient_count(batch.sh_degree);
  const std::span sh = std::span(batch.sh).subspan(index * coefficients, coefficients);
  const Float4& q = batch.rotations[index];
  const Mat3d shape =
      rotation_from_quaternion<double>(q[0], q[1], q[2], q[3]) * diagonal(cast<double>(to_vec(batch.scales[index])));
  float sum = batch.opacities[index] + sh[0][0] + sh[0][1] + sh[0][2];
  std::array<float, SplatPaint::kShValues> rest{};
  for (int i = 3; i < 3 * coefficients; ++i) sum += rest[i - 3] = sh[i / 3][i % 3];
  if (!std::isfinite(sum) || !is_valid_position(shape.x) || !is_valid_position(shape.y) || !is_valid_position(shape.z))
    return std::nullopt;
  return SplatRecord{to_vec(batch.positions[index]), triangular_factor(shape),
                     SplatPaint::of(to_vec(sh[0]) * kShConstant + Vec3f{0.5F, 0.5F, 0.5F},
                                    clamp(batch.opacities[index], 0.0F, 1.0F), rest, batch.sh_degree)};
}

class SplatBuilder : public TreeBuilder<SplatBuilder, std::vector<SplatRecord>> {
 public:
  using Records = std::vector<SplatRecord>;

  explicit SplatBuilder(const AssetInfo& info) : TreeBuilder(info), grid_(info.grid), attributes_(info.attributes) {}

  std::vector<Branch> build(std::span<const SplatRecord> splats, std::span<const Leaf<Cell>> cells) const {
    return build_cells(cells, [&](const Cell& run) {
      const std::span mine = splats.subspan(run.first, run.count);
      return Encoded<Records>{encode(mine, 0, kSplatReach), {mine.begin(), mine.end()}};
    });
  }

  Encoded<Records> coarsen(std::span<const Records> children, int level) const {
    const double step_m = max_component(grid_.step_m);
    MergedSplats merged = merge_splats(children, level, step_m, attributes_);
    const int shift = max(std::ilogb(merged.error_m / 64 / step_m), 0);
    return {encode(merged.splats, shift, kMergedSplatReach), std::move(merged.splats), merged.error_m};
  }

 private:
  Draft encode(std::span<const SplatRecord> splats, int shift, float reach) const {
    Draft draft;
    Cluster& cluster = draft.cluster;
    cluster.count = splats.size();
    cluster.shift = shift;
    cluster.attributes = attributes_;
    double widest_m = 1e-20;
    for (const SplatRecord& splat : splats) {
      const Triangle<float>& l = splat.shape_m;
      widest_m = max(widest_m, largest_stretch({{l[0], l[1], l[2]}, {0, l[3], l[4]}, {0, 0, l[5]}}));
    }
    cluster.margin_m = static_cast<float>(widest_m) * reach * 1.01F;
    cluster.unit_m = std::ldexp(1.0F, std::ilogb(widest_m) - 13);  // Near the top of the range of halves.
    const std::vector<Vec3i> offsets = bound_cluster(grid_, cells_of(grid_, splats), cluster);
    draft.words.resize(SplatPlanes<Word>(cluster, nullptr).word_count());
    const SplatPlanes planes(cluster, draft.words.data());
    for (int i = 0; i < cluster.count; ++i) {
      planes.set_offset(i, offsets[i]);
      splats[i].paint.put(planes, i, splats[i].shape_m, cluster.unit_m);
    }
    return draft;
  }

  Grid grid_;
  std::uint16_t attributes_;
};

class SplatCook final : public Cook<Splats> {
 public:
  explicit SplatCook(const CookOptions& options) : records_(options) {}

  void add(const Splats& batch) override {
    constexpr std::size_t kSlice = 1 << 16;
    sh_degree_ = max(sh_degree_, batch.sh_degree);
    (batch.antialiased ? any_antialiased_ : any_classic_) = true;
    std::vector<std::optional<SplatRecord>> made;
    for (const Cell& slice : runs_of({0, batch.positions.size()}, kSlice)) {
      made.resize(slice.count);
      tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(std::size_t{0}, slice.count,
                          [&](std::size_t i) { made[i] = make_record(batch, slice.first + i); });
      });
      for (const std::optional<SplatRecord>& record : made) record ? records_.add(*record) : records_.drop();
    }
  }

  std::uint64_t page_bytes() const override {
    return records_.count() * sizeof(Word) * (7 + sh_word_count(sh_degree_)) * 4 / 3;
  }

  std::shared_ptr<const PagedAsset> finish(AssetInfo info, const std::optional<Grid>& /*grid*/,
                                           AssetWriter& writer) override {
    if (any_antialiased_ && any_classic_) {
      fail(
          "some of these splats are antialiased and some are not, so they cannot share an asset. Import them apart, "
          "and join them in a scene file.");
    }
    info.kind = Kind::splats;
    info.attributes = sh_degree_ | (any_antialiased_ ? is_antialiased : 0);
    records_.describe(info, "splats");
    if (info.count > 0) {
      // As fine as float32, because rounding changes the order of splats at nearly one depth.
      info.grid = fit_grid(info, 1e-4, 0x1p-22, 60);
      records_.build(info, SplatBuilder(info), writer);
    }
    return writer.finish(std::move(info), {});
  }

 private:
  RecordCook<SplatRecord> records_;
  int sh_degree_ = 0;
  bool any_antialiased_ = false, any_classic_ = false;
};

}  // namespace

std::unique_ptr<Cook<Splats>> cook_splats(const CookOptions& options) { return std::make_unique<SplatCook>(options); }

}  // namespace scanlight
