// From afar, every splat is a blob of the filter's size, and a pixel shows the few that are in front. Averaging a
// bright speck into what lies under it is therefore as wrong as moving it, so splats are grouped by place, shape and
// colour alike, and what is left of their differences is the error.

#include "cook/merge_splats.h"

#include <algorithm>

#include "math/box.h"

namespace scanlight {
namespace {

// These were calibrated against pictures of captures at full detail.
/// The distance, in about the spacing of the merged splats, that counts as much as black against full colour.
constexpr float kColorWeight = 3.5F;
/// The filter hides much of a difference in shape.
constexpr float kShapeWeight = 0.4F;
/// Splats that were merged before bring errors of their own.
constexpr float kErrorPerResidual = 1.6F, kErrorPerLaterResidual = 2.8F;
/// A level is drawn from where a pixel is as wide as its error to where it is about twice that.
constexpr float kUsualPixel = 1.4F;

/// Faint splats whose opacities add up to `pile` cover 1 - exp(-pile * Gaussian). One splat of this opacity covers
/// about as much; over 1, it has an opaque middle. Nothing under 1 / 255 is drawn, so that much is not part of a pile.
float opacity_of(float pile) { return (std::pow(1 + 2.5F * pile, 0.8F) - 1) / 2 + 1.0F / 255; }
float pile_of(float opacity) { return (std::pow(1 + 2 * max(opacity - 1.0F / 255, 0.0F), 1.25F) - 1) / 2.5F; }

/// Place, colour, shape and the first band of SH.
using Features = std::array<float, 16>;

Triangle<float> covariance_of(const Triangle<float>& l) {
  return {l[0] * l[0],
          l[0] * l[1],
          l[0] * l[2],
          l[1] * l[1] + l[3] * l[3],
          l[1] * l[2] + l[3] * l[4],
          l[2] * l[2] + l[4] * l[4] + l[5] * l[5]};
}

Triangle<float> outer(const Vec3f& d) { return {d.x * d.x, d.x * d.y, d.x * d.z, d.y * d.y, d.y * d.z, d.z * d.z}; }

/// In proportion to a Gaussian's area in a picture, averaged over directions, with `blur` added to its variances.
float area_of(const Triangle<float>& c, float blur) {
  const float xx = c[0] + blur, yy = c[3] + blur, zz = c[5] + blur;
  return sqrt(max(xx * yy + yy * zz + zz * xx - c[1] * c[1] - c[2] * c[2] - c[4] * c[4], 1e-20F));
}

/// A splat, in a unit of length about as long as the merged ones will be apart.
struct Member {
  const SplatRecord* record;
  Vec3f place, color;
  Triangle<float> covariance;
  float pile;
  std::array<float, SplatPaint::kShValues> rest{};

  /// Colour is cut off at zero before it is blended, so it is the cut colour that must be averaged. This takes its
  /// variation over directions to be normal.
  void read_paint(int degree) {
    const auto& sh = record->paint.sh;
    const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(sh)>>(sh);
    const float scale = from_half(sh[0]);
    const int values = 3 * sh_coefficient_count(degree) - 3;
    for (int channel = 0; channel < 3; ++channel) {
      float squares = 1e-12F;
      for (int i = channel; i < values; i += 3)
        squares += square(rest[i] = scale * to_float(bytes[i + 2] - SplatPlanes<Word>::kShBias));
      const float deviation = sqrt(squares) * kShConstant, z = color[channel] / deviation;
      if (z > 2.5F) continue;
      const float share = 0.5F * std::erfc(-z / std::numbers::sqrt2_v<float>);
      color[channel] = color[channel] * share + deviation * 0.39894F * std::exp(-0.5F * z * z);
      for (int i = channel; i < values; i += 3) rest[i] *= share;
    }
  }
};

struct Sample {
  Features features;
  float weight;
  int member;
};

struct Group {
  std::span<Sample> samples;
  float residual = 0;  ///< The weighted sum of squared distances from the mean.
  int axis = 0;        ///< Of the greatest variance.
  float mean = 0;      ///< Along it.

  explicit Group(std::span<Sample> mine) : samples(mine) {
    if (samples.size() == 1) return;
    const Features origin = samples[0].features;
    Features sum{}, squares{};
    float weight = 0;
    for (const Sample& sample : samples) {
      weight += sample.weight;
      for (std::size_t i = 0; i < sum.size(); ++i) {
        const float d = sample.features[i] - origin[i];
        sum[i] += sample.weight * d;
        squares[i] += sample.weight * d * d;
      }
    }
    for (std::size_t i = 0; i < sum.size(); ++i)
      residual += squares[i] = max(squares[i] - sum[i] * (sum[i] / weight), 0.0F);
    axis = static_cast<int>(std::ranges::max_element(squares) - squares.begin());
    mean = origin[axis] + sum[axis] / weight;
  }

  /// Ties go by place in memory, so that every library's heap gives one result.
  bool operator<(const Group& other) const {
    return std::pair(residual, samples.data()) < std::pair(other.residual, other.samples.data());
  }
};

/// Cuts the group with the greatest residual in two, until there are as many as a cluster holds.
std::vector<Group> divide(std::span<Sample> samples) {
  std::vector<Group> groups{Group(samples)};
  while (groups.size() < kMaxClusterSize && groups.front().residual > 0) {
    std::ranges::pop_heap(groups, std::less());
    const Group worst = groups.back();
    groups.pop_back();
    const auto high =
        std::ranges::partition(worst.samples, [&](const Sample& s) { return s.features[worst.axis] < worst.mean; });
    const std::size_t low = clamp<std::size_t>(worst.samples.size() - high.size(), 1, worst.samples.size() - 1);
    for (const std::span<Sample> half : {worst.samples.first(low), worst.samples.subspan(low)}) {
      groups.emplace_back(half);
      std::ranges::push_heap(groups, std::less());
    }
  }
  std::ranges::sort(groups, {}, [](const Group& group) { return group.samples.data(); });
  return groups;
}

/// One splat with the mean, the covariance and the coverage of a group's.
SplatRecord merge(const Group& group, std::span<const Member> members, double unit_m, float blur, int degree) {
  const Member& first = members[group.samples[0].member];
  if (group.samples.size() == 1) return *first.record;
  float weight = 0;
  Vec3f offset, color;
  Triangle<float> moments{};
  std::array<float, SplatPaint::kShValues> rest{};
  for (const Sample& sample : group.samples) {
    const Member& member = members[sample.member];
    const float share = max(member.pile * area_of(member.covariance, blur), 1e-20F);
    const Triangle<float> spread = outer(member.place - first.place);
    weight += share;
    offset = fma(member.place - first.place, share, offset);
    color = fma(member.color, share, color);
    for (int i = 0; i < 6; ++i) moments[i] += share * (member.covariance[i] + spread[i]);
    for (int i = 0; i < SplatPaint::kShValues; ++i) rest[i] += share * member.rest[i];
  }
  const Triangle<float> spread = outer(offset / weight);
  for (int i = 0; i < 6; ++i) moments[i] = moments[i] / weight - spread[i];
  for (float& value : rest) value /= weight;
  Triangle<float> shape_m = cholesky_factor(moments);
  for (float& value : shape_m) value *= static_cast<float>(unit_m);
  const float opacity = min(opacity_of(weight / area_of(moments, blur)), kMostSplatOpacity);
  return {first.record->position_m + cast<double>(offset / weight) * unit_m, shape_m,
          SplatPaint::of(color / weight, opacity, rest, degree)};
}

}  // namespace

MergedSplats merge_splats(std::span<const std::vector<SplatRecord>> clusters, int level, double finest_m,
                          int attributes) {
  Box3d box_m;
  double widths_m = 0;
  for (const std::vector<SplatRecord>& cluster : clusters) {
    for (const SplatRecord& splat : cluster) {
      box_m.extend(splat.position_m);
      for (const float value : splat.shape_m) widths_m = max<double>(widths_m, abs(value));
    }
  }
  // The last term keeps the fourth powers of shapes within the range of floats.
  const double unit_m = max(max(length(box_m.size()) / 24, finest_m), widths_m * 1e-6);
  // The filter makes a small splat cover more than its size, unless it is antialiased.
  const float filter = (attributes & is_antialiased) != 0 ? 0 : kSplatFilter;

  std::vector<Member> members;
  std::vector<Sample> samples;
  float weight = 0;
  for (const std::vector<SplatRecord>& cluster : clusters) {
    for (const SplatRecord& splat : cluster) {
      Triangle<float> shape = splat.shape_m;
      for (float& value : shape) value = static_cast<float>(value / unit_m);
      const Vec2f red_green = unpack_halves<int>(splat.paint.color[0]), last = unpack_halves<int>(splat.paint.color[1]);
      Member& member =
          members.emplace_back(&splat, cast<float>((splat.position_m - box_m.low) / unit_m),
                               Vec3f{red_green.x, red_green.y, last.x}, covariance_of(shape), pile_of(last.y));
      member.read_paint(attributes & sh_degree_bits);
      Sample& sample =
          samples.emplace_back(Features{}, max(sqrt(member.pile) * area_of(member.covariance, filter), 1e-9F),
                               static_cast<int>(samples.size()));
      for (int i = 0; i < 3; ++i) {
        sample.features[i] = member.place[i];
        sample.features[3 + i] = clamp(member.color[i], -0.5F, 2.0F) * kColorWeight;
      }
      for (int i = 0; i < 6; ++i) sample.features[6 + i] = shape[i] * kShapeWeight;
      for (int i = 0; i < 3 && (attributes & sh_degree_bits) > 0; ++i)
        sample.features[12 + i] = (member.rest[3 * i] + member.rest[3 * i + 1] + member.rest[3 * i + 2]) *
                                  (kShConstant * 0.45F) * kColorWeight;
      weight += sample.weight;
    }
  }

  const std::vector<Group> groups = divide(samples);
  float residual = 0;
  for (const Group& group : groups) residual += group.residual;
  const float error = max((level == 1 ? kErrorPerResidual : kErrorPerLaterResidual) * sqrt(residual / weight), 1e-3F);
  MergedSplats result{.error_m = error * unit_m};
  for (const Group& group : groups)
    result.splats.push_back(
        merge(group, members, unit_m, filter * square(kUsualPixel * error), attributes & sh_degree_bits));
  return result;
}

}  // namespace scanlight
