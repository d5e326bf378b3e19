// The row `reduce`, beside meshoptimizer with its error tightened until it complies. Prints a line of JSON a case.
//
// usage: scanlight-bench-reduce DATA [--alone] [MESH...]    A MESH that is a number is terrain of that many triangles.

#include <fmt/format.h>
#include <meshoptimizer.h>
#include <sys/resource.h>

#include <ctime>

#include "entry.h"
#include "io/formats/formats.h"
#include "meshops/reducer.h"
#include "support/collector.h"
#include "support/mesh_oracle.h"
#include "support/shapes.h"

namespace scanlight::bench {
namespace {

using namespace meshops;
using Meshes = std::vector<Mesh>;

/// Joins the pixels of a stereo camera's depth picture, noise and holes and all.
Mesh mesh_of_depth_picture(const Points& points) {
  constexpr Index kColumns = 640;
  Mesh mesh{.positions = points.positions};
  for (Index i = 0; i + kColumns + 1 < points.positions.size(); ++i) {
    for (const auto& t : {std::array{i, i + kColumns, i + 1}, {i + 1, i + kColumns, i + kColumns + 1}}) {
      const auto is_short = [&](int a, int b) {
        return length(to_vec(mesh.positions[t[a]]) - to_vec(mesh.positions[t[b]])) < 0.02;
      };
      if (is_short(0, 1) && is_short(1, 2) && is_short(2, 0)) mesh.triangles.push_back(t);
    }
  }
  for (Double3& position : mesh.positions) position = is_finite(to_vec(position)) ? position : Double3{0, 0, 1};
  return mesh;
}

/// With the nodes' transforms applied.
Meshes read_meshes(const std::filesystem::path& data, const std::string& name) {
  if (std::isdigit(name[0]) != 0) {
    const int side = static_cast<int>(std::sqrt(std::stod(name) / 2));
    Meshes terrain{test::grid_mesh(side, side, [](double u, double v) {
      const double x = 1000 * u, y = 1000 * v;
      return Vec3d{x, y,
                   30 * std::sin(0.011 * x) * std::cos(0.013 * y) + 8 * std::sin(0.07 * x + 0.05 * y) +
                       2 * std::sin(0.31 * x) * std::sin(0.29 * y)};
    })};
    terrain[0].uvs.clear();
    return terrain;
  }
  test::Collector file;
  io::read_file(data / name, {}, file);
  if (!file.points.positions.empty()) return {mesh_of_depth_picture(file.points)};
  Meshes meshes;
  std::vector<Affine3d> poses;
  for (const io::Model::Node& node : file.model.nodes) {
    poses.push_back((node.parent < 0 ? Affine3d{} : poses[node.parent]) * node.parent_from_node);
    for (const int index : node.meshes) {
      for (Double3& position : meshes.emplace_back(file.model.meshes[index]).positions)
        position = to_array(poses.back() * to_vec(position));
    }
  }
  return meshes;
}

std::vector<const Mesh*> pointers_to(const Meshes& meshes) {
  std::vector<const Mesh*> pointers;
  for (const Mesh& mesh : meshes) pointers.push_back(&mesh);
  return pointers;
}

/// One part without attributes, with coincident vertices joined.
Surface shape_of(const Meshes& meshes) {
  Surface surface = join_meshes(pointers_to(meshes), {});
  surface.attributes.clear();
  for (Face& face : surface.faces) face.part = 0;
  std::erase_if(surface.faces, [&](const Face& face) { return area_normal(surface.corners(face)) == Vec3d{}; });
  return surface;
}

Meshes simplify_with_peer(Meshes meshes, double error_m) {
  for (Mesh& mesh : meshes) {
    std::vector<Vec3f> positions;
    positions.reserve(mesh.positions.size());
    for (const Double3& position : mesh.positions) positions.push_back(cast<float>(to_vec(position)));
    Index* const indices = mesh.triangles.data()->data();
    mesh.triangles.resize(meshopt_simplify(indices, indices, 3 * mesh.triangles.size(), &positions[0].x,
                                           positions.size(), sizeof(Vec3f), 0, static_cast<float>(error_m),
                                           meshopt_SimplifyErrorAbsolute, nullptr) /
                          3);
  }
  return meshes;
}

/// The fewest triangles of any error tried that complies: halving until one does, then bisecting.
std::size_t count_of_compliant_peer(const Meshes& meshes, double limit_m) {
  const Surface whole = shape_of(meshes);
  const Original original(whole);
  std::size_t fewest = whole.faces.size();
  const auto complies = [&](double error_m) {
    const Surface reduced = shape_of(simplify_with_peer(meshes, error_m));
    const double allowed_m = 1.02 * limit_m;  // The measure overstates by this much.
    if (original.measure_m(reduced, 1, {limit_m / 2, allowed_m, 1.02})[0] >= allowed_m) return false;
    fewest = min(fewest, reduced.faces.size());
    return true;
  };
  double error_m = limit_m;
  while (error_m > limit_m / 1000 && !complies(error_m)) error_m /= 2;
  for (const double octaves : {0.5, 0.25, 0.125})
    error_m *= complies(error_m * std::exp2(octaves)) ? std::exp2(octaves) : 1;
  return fewest;
}

void run_case(const std::string& name, const char* variant, const Meshes& meshes, double limit_m, bool alone) {
  const std::vector<const Mesh*> parts = pointers_to(meshes);
  const std::clock_t start = std::clock();
  Reducer reducer(join_meshes(parts, {}), {});
  const std::size_t before = reducer.face_count();
  reducer.reduce(limit_m);
  const double reported_m = std::ranges::max(reducer.measure_m(parts.size()));
  const Meshes reduced = split_into_meshes(reducer.result(), parts, {});
  const double cpu_ms = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(R"({{"mesh":"{}","variant":"{}","before":{},"after":{},"cpu_ms":{:.0f},"peak_mb":{},"reported":{:.3f})",
             name, variant, before, reducer.face_count(), cpu_ms, usage.ru_maxrss / 1024, reported_m / limit_m);
  if (!alone) {
    fmt::print(R"(,"found":{:.3f},"peer":{})", test::sampled_deviation_m(meshes, reduced, 500'000) / limit_m,
               count_of_compliant_peer(meshes, limit_m));
  }
  fmt::print("}}\n");
  std::fflush(stdout);
}

}  // namespace

int run(const std::vector<std::string>& words) {
  if (words.size() < 2) throw std::runtime_error("give the folder of data, and meshes in it");
  const std::filesystem::path data = words[0];
  std::vector<std::string> names(words.begin() + 1, words.end());
  const bool alone = std::erase(names, "--alone") > 0;
  for (const std::string& name : names) {
    const Meshes read = read_meshes(data, name);
    const Box3d box = shape_of(read).bounds_m();
    const Affine3d centred{{}, -box.centre()};
    // The peer sees seams only as split vertices, so it gets them joined wherever all attributes agree.
    const Meshes whole = split_into_meshes(join_meshes(pointers_to(read), {}), pointers_to(read), centred);
    const bool has_more = read.size() > 1 || !read[0].uvs.empty() || !read[0].normals.empty();
    const Meshes shape = has_more ? split_into_meshes(shape_of(read), pointers_to(Meshes(1)), centred) : Meshes();
    for (const double share : {0.001, 0.004}) {
      const std::string label = fmt::format("{} {}%", std::filesystem::path(name).stem().string(), 100 * share);
      run_case(label, "whole", whole, share * length(box.size()), alone);
      if (has_more) run_case(label, "shape", shape, share * length(box.size()), alone);
    }
  }
  return 0;
}

}  // namespace scanlight::bench
