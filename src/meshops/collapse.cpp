#include "meshops/collapse.h"

#include <algorithm>
#include <utility>

namespace scanlight::meshops {

void Collapse::place(const Vec3d& at_m, bool is_new) {
  position_m = at_m;
  moves = is_new;
  facing = {};
  for (FanFace& face : fan) {
    face.changed = face.at_from || moves;
    if (face.changed) facing = facing + face.normal;
  }
}

void FanTriangles::set(const Collapse& collapse, Moment moment) {
  collapse_ = &collapse, moment_ = moment, leaf_count_ = 0;
  prepared_.assign(collapse.fan.size(), 0);
  if (triangles_.size() < prepared_.size()) triangles_.resize(prepared_.size());
}

const Triangle& FanTriangles::operator[](Index slot) {
  if (std::exchange(prepared_[slot], 1) == 0) triangles_[slot] = Triangle(corners(collapse_->fan[slot]));
  return triangles_[slot];
}

Found FanTriangles::search(const Vec3d& point_m, Index part) {
  constexpr std::size_t kWidth = TreeData::kWidth;
  if (leaf_count_ == 0) {
    leaf_count_ = ceil_div(prepared_.size(), kWidth);
    if (leaves_.size() < leaf_count_) leaves_.resize(leaf_count_);
    leaves_[leaf_count_ - 1].parts.fill(kNone);
    for (Index slot = 0; slot < prepared_.size(); ++slot) {
      const FanFace& face = collapse_->fan[slot];
      TreeData::Leaf& leaf = leaves_[slot / kWidth];
      const Corners own = corners(face);
      for (int i = 0; i < 3; ++i)
        TreeData::put(leaf.corners[i], slot % kWidth, cast<float>(own[i] - collapse_->position_m));
      leaf.parts[slot % kWidth] = face.removed && moment_ == Moment::after ? kNone : face.part;
      leaf.faces[slot % kWidth] = slot;
    }
  }
  return SL_VECTOR_ENTRY(target_, find_nearest_among)({leaves_.data(), leaf_count_},
                                                      cast<float>(point_m - collapse_->position_m), part);
}

bool keeps_topology(const Collapse& collapse) {
  // Each neighbour has a bit in a small filter, which spares most pairs of faces the comparison.
  const auto bit_of = [](Index vertex) { return std::uint64_t{1} << (vertex * 0x9E3779B1U >> 26); };
  const auto has = [](const FanFace& face, Index vertex) { return face.second == vertex || face.third == vertex; };
  const auto is_across_edge = [&](Index vertex) {
    return std::ranges::any_of(collapse.fan, [&](const FanFace& face) { return face.removed && has(face, vertex); });
  };
  const std::span fan(collapse.fan), of_to(std::ranges::find(fan, false, &FanFace::at_from), fan.end());
  std::uint64_t around_to = 0;
  for (const FanFace& theirs : of_to) around_to |= bit_of(theirs.second) | bit_of(theirs.third);
  for (const FanFace& ours : fan.first(fan.size() - of_to.size())) {
    if (ours.removed || (around_to & (bit_of(ours.second) | bit_of(ours.third))) == 0) continue;
    for (const FanFace& theirs : of_to) {
      const bool second = has(theirs, ours.second), third = has(theirs, ours.third);
      if ((second && third) || (second && !is_across_edge(ours.second)) || (third && !is_across_edge(ours.third)))
        return false;
    }
  }
  return true;
}

bool keeps_facing(const Collapse& collapse) {
  constexpr double kLeastCosine = 0.2, kNeedle = 1e-7;
  const Vec3d& overall = collapse.facing;
  // Many small turns could add up to a fold, so a face that agreed with its neighbours must still do so.
  const auto agree = [](const Vec3d& a, const Vec3d& b, double cosine) {
    return dot(a, b) > 0 && square(dot(a, b)) > square(cosine) * length_squared(a) * length_squared(b);
  };
  const auto is_needle = [](const Corners& c, const Vec3d& normal) {
    return length_squared(normal) <= square(kNeedle * (length_squared(c[1] - c[0]) + length_squared(c[2] - c[0])));
  };
  bool was_smooth = true, is_smooth = true;
  for (const FanFace& face : collapse.fan) {
    if (!face.changed) continue;
    const Vec3d& before = face.normal;
    const bool was_needle = is_needle(face.before, before);
    was_smooth = was_smooth && (was_needle || agree(before, overall, 0.5));
    if (face.removed) continue;
    const Vec3d after = area_normal(collapse.after(face));
    if (is_needle(collapse.after(face), after)) {
      if (!was_needle) return false;
      continue;
    }
    if (!agree(was_needle ? overall : before, after, kLeastCosine)) return false;
    is_smooth = is_smooth && agree(after, overall, 0.4);
  }
  return is_smooth || !was_smooth;
}

}  // namespace scanlight::meshops
