#include <hwy/contrib/sort/vqsort.h>

#include "cook/vector/neighbours.h"

namespace scanlight {
namespace {

using Vectors = Vec3<Floats>;

/// A unit vector at right angles to the unit vector n (Duff et al. 2017).
Vectors perpendicular(const Vectors& n) {
  const Floats sign = with_sign_of(Floats(1), n.z), a = -reciprocal(sign + n.z);
  return {fma(sign * n.x * n.x, a, 1.0F), sign * n.x * n.y * a, -sign * n.x};
}

/// The direction of least variance. It is the dominant eigenvector of the adjugate, which squaring brings out.
Vectors least_axis(const Mat3<Floats>& covariance) {
  const auto unit_trace = [](const Mat3<Floats>& m) { return m * reciprocal(max(m.x.x + m.y.y + m.z.z, 1e-35F)); };
  Mat3<Floats> m = unit_trace(covariance);
  m.x.x = m.x.x + 1e-5F, m.y.y = m.y.y + 1e-5F, m.z.z = m.z.z + 0.9e-5F;  // A line or a lone point faces up.
  m = {cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)};
  for (int i = 0; i < 4; ++i) m = unit_trace(m), m = m * m;
  return normalize(select(m.z.z >= max(m.x.x, m.y.y), m.z, select(m.x.x >= m.y.y, m.x, m.y)));
}

/// How far the point's Voronoi cell reaches within its plane, along eight directions. The bisector with a neighbour q
/// crosses direction d at |q|^2 / (2 q.d).
Floats cell_radius_m(const Vectors (&neighbours_m)[kNeighbours], const Vectors& u, const Vectors& v, Floats spacing_m) {
  Floats most[4], least[4];
  for (const Vectors& q : neighbours_m) {
    const Floats x = dot(q, u), y = dot(q, v);
    const Floats scale = Floats(2) / max(dot(q, q), 1e-30F), diagonal = scale * 0.70710678F;
    const Floats along[4] = {x * scale, y * scale, (x + y) * diagonal, (x - y) * diagonal};
    SL_UNROLL
    for (int i = 0; i < 4; ++i) most[i] = max(most[i], along[i]), least[i] = min(least[i], along[i]);
  }
  Floats inverse_reach = kInfinity;
  for (int i = 0; i < 4; ++i) inverse_reach = min(inverse_reach, min(most[i], -least[i]));
  // A cell that reaches further than random sampling would explain is at a border, where a large disc would close
  // openings and thicken outlines. The cell's corners lie between the directions, hence the margin.
  const Masks border = inverse_reach * spacing_m < 1 / 1.9F;
  return select(border, spacing_m * 1.1F, min(Floats(1.2F) / inverse_reach, spacing_m * 1.6F));
}

/// The height at the point of a paraboloid fitted to its neighbours. A plane's would shrink whatever is curved.
Floats lift_m(const Vectors (&neighbours_m)[kNeighbours], const Vectors& mean, const Vectors& normal) {
  Floats spreads, spreads_squared, products;
  for (const Vectors& q : neighbours_m) {
    const Vectors d = q - mean;
    const Floats spread = dot(d, d);
    spreads = spreads + spread;
    spreads_squared = fma(spread, spread, spreads_squared);
    products = fma(spread, dot(d, normal), products);
  }
  const Floats mean_spread = spreads * (1.0F / kNeighbours);
  const Floats curvature = products / max(spreads_squared - spreads * mean_spread, 1e-36F);
  return fma(curvature, dot(mean, mean) - mean_spread, dot(mean, normal));
}

[[gnu::flatten]] void fit_run(std::span<const NearCluster> near, Run run, Disc* discs) {
  const NeighbourSearch search(near, run);
  Vectors neighbours_m[kNeighbours], sum;
  Floats count;
  Mat3<Floats> covariance{{}, {}, {}};
  for (int rank = 0; rank < kNeighbours; ++rank) {
    const Vectors q = neighbours_m[rank] = search.neighbour_m(rank);
    count = count + select(search.exists(rank), Floats(1), Floats(0));
    sum = sum + q;
    covariance = {fma(q, q.x, covariance.x), fma(q, q.y, covariance.y), fma(q, q.z, covariance.z)};
  }
  const Vectors mean = sum / count;
  covariance =
      Mat3<Floats>{fma(sum, -mean.x, covariance.x), fma(sum, -mean.y, covariance.y), fma(sum, -mean.z, covariance.z)} *
      reciprocal(count);

  const Vectors normal = least_axis(covariance), u = perpendicular(normal), v = cross(normal, u);
  const Floats uu = dot(u, covariance * u), uv = dot(u, covariance * v), vv = dot(v, covariance * v);
  const Floats middle = (uu + vv) * 0.5F, spread = sqrt(square((uu - vv) * 0.5F) + uv * uv);
  const Floats longest = max(middle + spread, 0.0F), second = max(middle - spread, 0.0F),
               thickness = max(dot(normal, covariance * normal), 0.0F);

  // An even ellipse has an area of 4 pi sqrt(a b) for variances a and b. Unlike the distance to the last neighbour,
  // that stays true at a border. An even line has a length of sqrt(12 a).
  const Masks line = second <= longest * 0.08F;
  const Floats spacing_m = sqrt(sqrt(longest) * sqrt(second) * 12.566371F / count);
  // A stray point has all its neighbours to one side.
  const Masks plane = thickness < second * 0.15F && dot(mean, mean) < (longest + second) * 1.5F;
  // At a crease a disc tilts between the two faces, and needs to be larger to hide either.
  const Floats radius_m = select(
      line, max(sqrt(longest * 12.0F) / count, spacing_m * 0.7F),
      cell_radius_m(neighbours_m, u, v, spacing_m) * (sqrt(min(thickness / max(second, 1e-30F), 0.25F)) * 0.8F + 1.0F));
  const Ints packed = pack_direction<PointPlanes<Word>::kNormalBits>(normal);
  const Ints patch = select(line, Ints(static_cast<int>(Patch::line)),
                            select(plane, Ints(static_cast<int>(Patch::plane)), Ints(static_cast<int>(Patch::volume))));
  // The sign is that of the normal, which survives packing.
  const Floats lift =
      select(patch == static_cast<int>(Patch::plane) && count == kNeighbours, lift_m(neighbours_m, mean, normal), 0.0F);
  for (int lane = 0; lane < run.count; ++lane) {
    discs[run.first + lane] = {radius_m[lane], lift[lane], static_cast<std::uint16_t>(packed[lane]),
                               static_cast<Patch>(patch[lane])};
  }
}

/// The bounds of every cluster, to find each one's surroundings.
class ClusterIndex {
 public:
  explicit ClusterIndex(std::span<const ClusterColumns> clusters) : clusters_(clusters) {
    const Vec3d origin_m = clusters[clusters.size() / 2].origin_m;
    for (const ClusterColumns& cluster : clusters) {
      const Vec3f offset_m = cast<float>(cluster.origin_m - origin_m);
      for (int axis = 0; axis < 3; ++axis) {
        low_[axis].push_back(cluster.low[axis] + offset_m[axis]);
        high_[axis].push_back(cluster.high[axis] + offset_m[axis]);
      }
    }
  }

  /// The cluster itself, then the nearest others within its own size, or the nearest of all if it has too few points.
  std::vector<NearCluster> around(int index) const {
    const ClusterColumns& own = clusters_[index];
    const float reach_squared = own.count < kNeighbours ? kInfinity : dot(own.high - own.low, own.high - own.low);
    const Vectors low = cast<Floats>(corner(low_, index)), high = cast<Floats>(corner(high_, index));
    std::vector<std::uint64_t> keys;
    for_each_run(static_cast<int>(clusters_.size()), [&](Run run) {
      const Floats gap = gap_squared(low, high, corner(low_, run), corner(high_, run));
      for_each_lane(in_use(run) && gap <= reach_squared && indices(run) != index, [&](int lane) {
        keys.push_back(static_cast<std::uint64_t>(as_int(gap[lane])) << 32 | (run.first + lane));
      });
    });
    hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
    std::vector<NearCluster> near{{&own, {}, 0}};
    for (const std::uint64_t key : std::span(keys).first(min(keys.size(), kMostNear))) {
      const ClusterColumns& other = clusters_[static_cast<std::uint32_t>(key)];
      near.push_back({&other, cast<float>(other.origin_m - own.origin_m), as_float(static_cast<int>(key >> 32))});
    }
    return near;
  }

 private:
  using Corners = std::array<std::vector<float>, 3>;

  template <class Index>
  static Vec3<FloatOf<Index>> corner(const Corners& corners, const Index& index) {
    return {fetch(corners[0].data(), index), fetch(corners[1].data(), index), fetch(corners[2].data(), index)};
  }

  std::span<const ClusterColumns> clusters_;
  Corners low_, high_;
};

}  // namespace

std::vector<Disc> SL_VECTOR_TARGET::fit_discs(std::span<const PointRecord> points, std::span<const Cell> clusters) {
  const auto count = static_cast<int>(clusters.size());
  std::vector<ClusterColumns> columns(count);
  tbb::parallel_for(0, count, [&](int i) { columns[i].fill(points.subspan(clusters[i].first, clusters[i].count)); });
  const ClusterIndex index(columns);
  std::vector<Disc> discs(points.size());
  tbb::parallel_for(0, count, [&](int i) {
    const std::vector<NearCluster> near = index.around(i);
    for_each_run(columns[i].count, [&](Run run) { fit_run(near, run, discs.data() + clusters[i].first); });
  });
  return discs;
}

}  // namespace scanlight
