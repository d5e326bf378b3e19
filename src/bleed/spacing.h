// How far apart surfels lie. Every spacing is the finest times a power of two, its level, so that one octree has all.
#pragma once

#include "bleed/geometry.h"

namespace scanlight::bleed {

/// Around something with fine surfels, the spacing grows by one part in this of the distance.
inline constexpr float kGrading = 12;

struct Spacing {
  Vec3d origin_m;
  double cell_m = 0;
  int depth = 0;
  std::vector<int> levels;  ///< Of each subject.
  /// A larger triangle, such as the ground under a model, gets no more surfels than one of this area.
  double most_area_m2 = kInfinity;
  std::int64_t most_surfels = 0;
  double expected_surfels = 0;

  double metres(int level) const { return std::ldexp(cell_m, level); }
};

/// What is known of the subjects' sizes before any surfel is made.
class Census {
 public:
  /// Some subject must receive light.
  Census(std::span<const Subject> subjects, const Quality& quality);

  /// `share` scales the numbers of surfels to aim for.
  Spacing spacing(double share) const;

 private:
  /// The spacings of the subjects that receive, or of the others: `wanted_m`, but wider for the largest until about
  /// `budget` surfels will do.
  void fit(bool receivers, double budget, std::vector<double>& wanted_m) const;
  double count(std::size_t subject, double spacing_m) const;

  std::span<const Subject> subjects_;
  Quality quality_;
  std::vector<double> areas_m2_;
  double most_area_m2_ = kInfinity;
};

/// Without its outliers.
Box3d bulk_in_world(const Subject& subject);

}  // namespace scanlight::bleed
