// Splats as one level of clusters.

#include "base/fail.h"
#include "cook/record_cook.h"
#include "format/splat_planes.h"
#include "math/axes.h"

namespace scanlight {
namespace {

struct SplatRecord {
  Vec3d position_m;
  std::array<float, 6> shape_m;  ///< In the order of the shape planes.
  std::array<Word, 2> color;
  std::array<Word, sh_word_count(kMaxShDegree)> sh;
};

/// The lower-triangular L with L L^T = M M^T. Orthogonalizing M's rows keeps a thin axis that forming the covariance
/// would round away.
std::array<float, 6> triangular_factor(const Mat3d& m) {
  const Mat3d rows = transpose(m);
  const Vec3d first = normalize(rows.x);
  const double yx = dot(rows.y, first), zx = dot(rows.z, first);
  const Vec3d y_rest = rows.y - first * yx, z_rest = rows.z - first * zx;
  const double zy = dot(z_rest, normalize(y_rest));
  const std::array factor{length(rows.x), yx, zx, length(y_rest), zy, length(z_rest - normalize(y_rest) * zy)};
  std::array<float, 6> result{};
  std::ranges::transform(factor, result.begin(), [](double value) { return static_cast<float>(value); });
  return result;
}

std::optional<SplatRecord> make_record(const Splats& batch, std::size_t index) {
  constexpr float kLargest = 60000;  // Under the largest half.
  const int coefficients = sh_coefficient_count(batch.sh_degree);
  const std::span sh = std::span(batch.sh).subspan(index * coefficients, coefficients);
  const Float4& q = batch.rotations[index];
  const Mat3d shape =
      rotation_from_quaternion<double>(q[0], q[1], q[2], q[3]) * diagonal(cast<double>(to_vec(batch.scales[index])));
  float most = 0, sum = batch.opacities[index] + sh[0][0] + sh[0][1] + sh[0][2];
  for (const Float3& coefficient : sh.subspan(1)) {
    for (const float value : coefficient) most = max(most, abs(value)), sum += value;
  }
  if (!std::isfinite(sum) || !is_valid_position(shape.x) || !is_valid_position(shape.y) || !is_valid_position(shape.z))
    return std::nullopt;

  const auto display = [&](int channel) { return clamp(sh[0][channel] * kShConstant + 0.5F, -kLargest, kLargest); };
  SplatRecord record{to_vec(batch.positions[index]),
                     triangular_factor(shape),
                     {static_cast<Word>(pack_halves(display(0), display(1))),
                      static_cast<Word>(pack_halves(display(2), clamp(batch.opacities[index], 0.0F, 1.0F)))}};
  std::array<std::uint8_t, sizeof(record.sh)> bytes{};
  bytes.fill(SplatPlanes<Word>::kShBias);
  const int scale = to_half(clamp(most / 127, 1e-6F, kLargest));
  bytes[0] = scale & 0xFF, bytes[1] = scale >> 8;
  const float per_step = 1 / from_half(scale);
  for (int i = 3; i < 3 * coefficients; ++i) {
    bytes[i - 1] = static_cast<std::uint8_t>(clamp(sh[i / 3][i % 3] * per_step, -127.0F, 127.0F) +
                                             (SplatPlanes<Word>::kShBias + 0.5F));
  }
  record.sh = std::bit_cast<decltype(record.sh)>(bytes);
  return record;
}

class SplatBuilder {
 public:
  struct Branch {
    Pager pager;
  };

  explicit SplatBuilder(const AssetInfo& info)
      : grid_(info.grid), attributes_(info.attributes), page_bytes_(page_bytes_for(info.count)) {}

  std::vector<Branch> build(std::span<const SplatRecord> splats, std::span<const Leaf<Cell>> cells) const {
    std::vector<Branch> branches(cells.size());
    tbb::parallel_for(std::size_t{0}, cells.size(), [&](std::size_t i) {
      for (const Cell& cluster : runs_of(cells[i].content, kMaxClusterSize)) {
        branches[i].pager.add(0, encode(splats.subspan(cluster.first, cluster.count)));
      }
    });
    return branches;
  }
  void join(Branch& left, Branch&& right) const { left.pager.join(std::move(right.pager), page_bytes_); }
  static void close(Branch& /*root*/) {}

 private:
  Draft encode(std::span<const SplatRecord> splats) const {
    Draft draft;
    Cluster& cluster = draft.cluster;
    cluster.count = splats.size();
    cluster.attributes = attributes_;
    double widest_m = 1e-20;
    for (const SplatRecord& splat : splats) {
      const std::array<float, 6>& l = splat.shape_m;
      widest_m = max(widest_m, largest_stretch({{l[0], l[1], l[2]}, {0, l[3], l[4]}, {0, 0, l[5]}}));
    }
    cluster.margin_m = static_cast<float>(widest_m) * kSplatReach * 1.01F;
    cluster.unit_m = std::ldexp(1.0F, std::ilogb(widest_m) - 13);  // Near the top of the range of halves.
    const std::vector<Vec3i> offsets = bound_cluster(grid_, cells_of(grid_, splats), cluster);
    draft.words.resize(SplatPlanes<Word>(cluster, nullptr).word_count());
    const SplatPlanes planes(cluster, draft.words.data());
    for (int i = 0; i < cluster.count; ++i) {
      const SplatRecord& splat = splats[i];
      planes.set_offset(i, offsets[i]);
      for (int k = 0; k < 3; ++k)
        planes.shape_plane(k)[i] =
            pack_halves(splat.shape_m[2 * k] / cluster.unit_m, splat.shape_m[2 * k + 1] / cluster.unit_m);
      for (int k = 0; k < 2; ++k) planes.color_plane(k)[i] = splat.color[k];
      for (int k = 0; k < sh_word_count(planes.sh_degree); ++k) planes.sh_plane(k)[i] = splat.sh[k];
    }
    return draft;
  }

  Grid grid_;
  std::uint16_t attributes_;
  std::size_t page_bytes_;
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
    return records_.count() * sizeof(Word) * (7 + sh_word_count(sh_degree_));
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
