#include "occlusion/patches.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "format/material_table.h"
#include "format/mesh_planes.h"

namespace scanlight {
namespace {

struct Face {
  std::array<Vec3i, 3> corners;
  Vec3d normal;
  double area = 0;
  bool two_sided = true;
  std::array<int, 3> across{-1, -1, -1};  ///< The face beyond the edge that starts at each corner.
  int patch = -1;
};

std::vector<Face> opaque_faces(const PagedAsset& asset) {
  std::vector<Face> faces;
  for (std::uint32_t index = 0; index < asset.pages().size(); ++index) {
    if (asset.pages()[index].bounds.least_error_m > 0) continue;
    const std::shared_ptr<const Page> page = asset.read(index);
    for (const Cluster& cluster : std::span(clusters_of(page->data()), asset.pages()[index].cluster_count)) {
      const MaterialRecord& material = material_at(asset.materials()->data(), cluster.material);
      if (cluster.own.error_m > 0 || material.alpha_mode != AlphaMode::opaque) continue;
      const MeshPlanes planes(cluster, page->data() + cluster.first_word);
      for (int i = 0; i < cluster.count; ++i) {
        Face face{.two_sided = material.double_sided != 0};
        for (int k = 0; k < 3; ++k) face.corners[k] = planes.offset(planes.corners(i)[k]) + cast<int>(cluster.origin);
        const Vec3d first = cast<double>(face.corners[0]);
        const Vec3d twice = cross(cast<double>(face.corners[1]) - first, cast<double>(face.corners[2]) - first);
        face.area = length(twice) / 2;
        face.normal = face.area > 0 ? normalize(twice) : twice;
        faces.push_back(face);
      }
    }
  }
  return faces;
}

/// Pairs each edge with at most one that runs the other way: of several, the one whose face is turned least.
void join_faces(std::vector<Face>& faces) {
  struct Side {
    std::array<int, 6> ends;  ///< The lesser first.
    int face, corner;
    bool reversed;
  };
  std::vector<Side> sides;
  sides.reserve(3 * faces.size());
  for (int i = 0; i < 3 * std::ssize(faces); ++i) {
    const Vec3i a = faces[i / 3].corners[i % 3], b = faces[i / 3].corners[(i + 1) % 3];
    const std::array forward{a.x, a.y, a.z, b.x, b.y, b.z}, backward{b.x, b.y, b.z, a.x, a.y, a.z};
    if (a != b) sides.push_back({std::min(forward, backward), i / 3, i % 3, backward < forward});
  }
  tbb::parallel_sort(sides,
                     [](const Side& a, const Side& b) { return std::tie(a.ends, a.face) < std::tie(b.ends, b.face); });

  constexpr std::ptrdiff_t kMostTried = 16;
  const auto across = [&](const Side& side) -> int& { return faces[side.face].across[side.corner]; };
  for (auto one = sides.begin(); one != sides.end(); ++one) {
    if (across(*one) >= 0) continue;
    const Side* best = nullptr;
    const auto agreement = [&](const Side& other) { return dot(faces[one->face].normal, faces[other.face].normal); };
    for (auto other = one + 1; other != sides.end() && other->ends == one->ends && other - one < kMostTried; ++other) {
      if (other->reversed != one->reversed && across(*other) < 0 &&
          (best == nullptr || agreement(*other) > agreement(*best)))
        best = &*other;
    }
    if (best != nullptr) across(*one) = best->face, across(*best) = one->face;
  }
}

/// Marks the faces that are joined to the seed and stay near its plane, and gives them.
std::vector<int> grow_patch(std::vector<Face>& faces, int seed, int patch, double thickest) {
  const Vec3d normal = faces[seed].normal, origin = cast<double>(faces[seed].corners[0]);
  const auto is_near = [&](const Vec3i& corner) {
    const Vec3d away = cast<double>(corner) - origin;
    return abs(dot(away, normal)) <= min(0.03 * length(away), thickest) + 2;
  };
  std::vector members{seed};
  faces[seed].patch = patch;
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const int next : faces[members[i]].across) {
      if (next < 0) continue;
      Face& face = faces[next];
      if (face.patch >= 0 || face.two_sided != faces[seed].two_sided ||
          (face.area > 0 && dot(face.normal, normal) < 0.85) || !std::ranges::all_of(face.corners, is_near))
        continue;
      face.patch = patch;
      members.push_back(next);
    }
  }
  return members;
}

Patch measure(std::span<const Face> faces, std::span<const int> members) {
  Patch patch{.low = kInfinity, .high = -kInfinity, .two_sided = faces[members[0]].two_sided};
  for (const int i : members) patch.normal = fma(faces[i].normal, faces[i].area, patch.normal);
  patch.area = length(patch.normal);
  patch.normal = patch.normal / patch.area;
  for (const int i : members) {
    for (const Vec3i& corner : faces[i].corners) {
      const double offset = dot(cast<double>(corner), patch.normal);
      patch.low = min(patch.low, offset), patch.high = max(patch.high, offset);
      patch.box.extend(cast<double>(corner));
    }
  }
  return patch;
}

}  // namespace

std::vector<Patch> find_patches(const PagedAsset& asset) {
  std::vector<Face> faces = opaque_faces(asset);
  join_faces(faces);
  std::vector<int> seeds(faces.size());
  std::iota(seeds.begin(), seeds.end(), 0);
  std::ranges::stable_sort(seeds, std::greater(), [&](int i) { return faces[i].area; });

  const double size = length(asset.info().bulk_m().size()) / asset.info().grid.step_m.x;
  std::vector<std::pair<Patch, int>> found;
  int count = 0;
  for (const int seed : seeds) {
    if (faces[seed].patch >= 0 || faces[seed].area == 0) continue;
    Patch patch = measure(faces, grow_patch(faces, seed, count++, 5e-4 * size));
    if (patch.area >= square(1e-3 * size)) found.emplace_back(std::move(patch), count - 1);
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& item) { return item.first.area; });

  std::vector<Patch> patches;
  std::vector rank(count, -1);
  for (auto& [patch, number] : found) {
    rank[number] = static_cast<int>(patches.size());
    patches.push_back(std::move(patch));
  }
  const auto rank_of = [&](int face) { return face < 0 || faces[face].patch < 0 ? -1 : rank[faces[face].patch]; };
  for (int i = 0; i < std::ssize(faces); ++i) {
    for (int k = 0; k < 3 && rank_of(i) >= 0; ++k) {
      const Patch::Edge edge{faces[i].corners[k], faces[i].corners[(k + 1) % 3], rank_of(faces[i].across[k])};
      if (edge.neighbour != rank_of(i) && edge.from != edge.to) patches[rank_of(i)].outline.push_back(edge);
    }
  }
  return patches;
}

}  // namespace scanlight
