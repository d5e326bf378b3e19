#include "bleed/surfel_tree.h"

#include <algorithm>

namespace scanlight::bleed {
namespace {

/// A surfel or a branch, as its parent sees it.
struct Member {
  Box<float> box_m;
  Vec3f centre_m, normal;
  float half_m = 0, radius_m = 0;  ///< It lies in this cylinder.
  float slack_m = 0;               ///< How far off its plane another may lie in the same layer.
  float area_m2 = 0, rough_m2 = 0, reach_m = 0;
  int flags = 0;
};

Member member_of(const Surfel& surfel) {
  const bool hides = (surfel.flags & is_disc) != 0;
  const Vec3f half_m = hides ? surfel.half_size_m() : Vec3f{};
  return {{surfel.position_m - half_m, surfel.position_m + half_m},
          surfel.position_m,
          surfel.normal,
          0,
          hides ? surfel.radius_m : 0,
          hides ? surfel.lift_m : surfel.lift_m / 4,
          surfel.area_m2,
          (surfel.flags & is_rough) != 0 ? surfel.area_m2 : 0,
          surfel.receiver < 0 ? 0 : surfel.reach_m,
          surfel.flags | Branch::is_flat};
}

/// Triangles must lie in one plane. Discs may roll like hills, but none may be above another.
bool is_one_layer(std::span<const Member> members, const Member& all) {
  const int kinds = all.flags & kSurfelKinds;
  if (kinds != is_disc && kinds != is_traced) return false;
  const float least_cosine = kinds == is_disc ? 0.8F : 0.995F, slope = kinds == is_disc ? 0.3F : 0;
  for (const Member& a : members) {
    if ((a.flags & Branch::is_flat) == 0 || abs(dot(a.normal, all.normal)) < least_cosine) return false;
    for (const Member& b : members.first(&a - members.data())) {
      const Vec3f offset_m = b.centre_m - a.centre_m;
      if (abs(dot(offset_m, all.normal)) > slope * length(offset_m) + a.slack_m + b.slack_m) return false;
    }
  }
  // A sheet of discs is drawn as if it filled its bounds.
  const Vec3f size_m = all.box_m.size();
  const float section_m2 = max(size_m.x * size_m.y, max(size_m.y * size_m.z, size_m.z * size_m.x));
  return kinds == is_traced || (all.half_m < 0.2F * max_component(size_m) && all.area_m2 > 0.2F * section_m2);
}

Member join(std::span<const Member> members) {
  Member all;
  const Vec3f first = std::ranges::max(members, {}, &Member::area_m2).normal;
  Vec3f offset_m;
  for (const Member& member : members) {
    all.box_m.extend(member.box_m);
    all.area_m2 += member.area_m2, all.rough_m2 += member.rough_m2, all.reach_m = max(all.reach_m, member.reach_m);
    all.slack_m = max(all.slack_m, member.slack_m);
    all.flags |= member.flags & (kSurfelKinds | receives);
    all.normal = fma(member.normal, with_sign_of(member.area_m2, dot(member.normal, first)), all.normal);
    offset_m = fma(member.centre_m - members[0].centre_m, member.area_m2, offset_m);
  }
  all.normal = normalize(all.normal / all.area_m2);
  all.centre_m = members[0].centre_m + offset_m / all.area_m2;

  float low_m = kInfinity, high_m = -kInfinity;
  for (const Member& member : members) {
    const float height_m = dot(member.centre_m - all.centre_m, all.normal);
    const float half_m = member.half_m + member.radius_m * length(cross(member.normal, all.normal));
    const float boxed_m = dot(member.box_m.centre() - all.centre_m, all.normal),
                box_half_m = dot(member.box_m.size(), abs(all.normal)) / 2;
    low_m = min(low_m, max(height_m - half_m, boxed_m - box_half_m));
    high_m = max(high_m, min(height_m + half_m, boxed_m + box_half_m));
  }
  all.centre_m = fma(all.normal, (low_m + high_m) / 2, all.centre_m);
  all.half_m = max(high_m - low_m, 0.0F) / 2;
  all.radius_m = length(max(all.box_m.high - all.centre_m, all.centre_m - all.box_m.low));
  if (is_one_layer(members, all)) all.flags |= Branch::is_flat;
  return all;
}

class Builder {
 public:
  Builder(std::span<const std::pair<Cube, int>> leaves, Geometry& geometry) : leaves_(leaves), geometry_(geometry) {}

  std::array<std::vector<int>, Branch::kMostDepth + 1> summed;  ///< By level.

  /// Takes the leaves that lie in `cube`, of which there is at least one.
  Member add(const Cube& cube) {
    const auto index = static_cast<int>(geometry_.branches.size());
    geometry_.branches.emplace_back();
    const int half = 1 << (geometry_.depth - 1);
    Branch branch{.split_m = cast<float>(cube.child(Branch::kChildren - 1).corner - Vec3i{half, half, half}) *
                             geometry_.cell_m};
    const std::size_t first = members_.size();
    for (int octant = 0; octant < Branch::kChildren && !leaves_.empty(); ++octant) {
      const auto& [leaf, count] = leaves_.front();
      if (!cube.child(octant).contains(leaf)) continue;
      if (leaf.level < cube.level - 1) {
        branch.children[octant] = static_cast<int>(geometry_.branches.size());
        const Member child = add(cube.child(octant));
        members_.push_back(child);
        branch.octants |= (child.flags & receives) != 0 ? 1 << octant : 0;
        continue;
      }
      branch.children[octant] = Branch::leaf(next_surfel_, count);
      for (int i = 0; i < count; ++i) {
        members_.push_back(member_of(geometry_.surfels[next_surfel_++]));
        branch.octants |= (members_.back().flags & receives) != 0 ? 1 << octant : 0;
      }
      leaves_ = leaves_.subspan(1);
    }
    const Member all = join(std::span(members_).subspan(first));
    members_.resize(first);

    const float slack_m = 2 * rounding_of(max(abs(all.box_m.low), abs(all.box_m.high)));
    branch.low_m = all.box_m.low - Vec3f{slack_m, slack_m, slack_m},
    branch.high_m = all.box_m.high + Vec3f{slack_m, slack_m, slack_m};
    branch.normal = all.normal, branch.middle_m = dot(all.centre_m, all.normal), branch.half_m = all.half_m + slack_m;
    branch.reach_m = all.reach_m, branch.area_m2 = all.area_m2, branch.flags = all.flags;
    if ((all.flags & (kSurfelKinds | Branch::is_flat)) == is_disc) {
      branch.harmonics = geometry_.harmonics++;
      // Where lit walls meet, harmonics would mix the light of two rooms.
      if ((all.flags & receives) == 0 || all.rough_m2 > 0.6F * all.area_m2) branch.flags |= Branch::is_cloud;
    }
    if (branch.harmonics >= 0 || (all.flags & Branch::is_flat) != 0) summed[cube.level].push_back(index);
    geometry_.branches[index] = branch;
    return all;
  }

 private:
  std::span<const std::pair<Cube, int>> leaves_;
  Geometry& geometry_;
  int next_surfel_ = 0;
  std::vector<Member> members_;
};

}  // namespace

void build_surfel_tree(std::list<Diced> diced, Geometry& geometry) {
  std::size_t count = 0;
  for (const Diced& run : diced) count += run.surfels.size();
  std::vector<std::pair<Cube, int>> leaves;
  leaves.reserve(count), geometry.surfels.reserve(count), geometry.branches.reserve(count * 2 / 5);
  for (; !diced.empty(); diced.pop_front()) {
    leaves.insert(leaves.end(), diced.front().leaves.begin(), diced.front().leaves.end());
    geometry.surfels.insert(geometry.surfels.end(), diced.front().surfels.begin(), diced.front().surfels.end());
  }
  for (Surfel& surfel : geometry.surfels) {
    if ((surfel.flags & receives) == 0) continue;
    surfel.receiver = static_cast<int>(geometry.receivers.size());
    geometry.receivers.push_back(static_cast<int>(&surfel - geometry.surfels.data()));
  }
  Builder builder(leaves, geometry);
  leaves.empty() ? void(geometry.branches.emplace_back()) : void(builder.add({{}, geometry.depth}));
  geometry.level_starts = {0};
  for (const std::vector<int>& level : builder.summed) {
    if (level.empty()) continue;
    geometry.summed.insert(geometry.summed.end(), level.begin(), level.end());
    geometry.level_starts.push_back(static_cast<int>(geometry.summed.size()));
  }
}

}  // namespace scanlight::bleed
