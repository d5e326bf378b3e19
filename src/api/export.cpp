// A scene to one file, a page at a time.

#include "api/export.h"

#include "api/mesh_source.h"
#include "api/unpack.h"
#include "base/fail.h"
#include "base/names.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"
#include "io/meshes/glb_writer.h"
#include "io/ply/ply_writer.h"
#include "io/points/las_writer.h"
#include "io/points/pcd_writer.h"
#include "io/splats/spz_writer.h"
#include "io/splats/transform.h"
#include "math/color.h"

namespace scanlight {
namespace {

using Notes = std::vector<std::string>;

void transform_vertices(std::vector<Double3>& positions, std::vector<Float3>& normals, const Affine3d& new_from_old) {
  if (new_from_old == Affine3d{}) return;
  const Mat3d for_normals = normal_matrix(new_from_old.linear);
  for (Double3& position : positions) position = to_array(new_from_old * to_vec(position));
  for (Float3& normal : normals) normal = to_array(cast<float>(normalize(for_normals * cast<double>(to_vec(normal)))));
}

Mesh placed(Mesh mesh, const Affine3d& new_from_old) {
  transform_vertices(mesh.positions, mesh.normals, new_from_old);
  if (determinant(new_from_old.linear) < 0) {
    for (auto& corners : mesh.triangles) std::swap(corners[1], corners[2]);
  }
  return mesh;
}

/// Points go back into their own coordinate system, units and grid if all objects share them and none has moved.
Georeference common_georeference(std::span<const Instance> instances) {
  Georeference common;
  for (const Instance& instance : instances) {
    if (instance.world_from_asset != Affine3d{}) continue;
    const Georeference& own = instance.asset->info().georeference;
    if (&instance == instances.data() || (common.crs_wkt.empty() && !own.crs_wkt.empty())) common = own;
  }
  for (const Instance& instance : instances) {
    if (instance.world_from_asset != Affine3d{} || instance.asset->info().georeference.grid != common.grid)
      common.grid.reset();
  }
  return common;
}

class Exporter {
 public:
  Exporter(std::span<const Instance> instances, Axis up, std::filesystem::path path, const Progress& progress,
           const Repaint* repaint)
      : instances_(instances),
        path_(std::move(path)),
        extension_(lower_extension(path_)),
        progress_(progress),
        repaint_(repaint) {
    plan_.up = up;
    plan_.georeference = common_georeference(instances_);
    for (const Instance& instance : instances_) {
      const AssetInfo& info = instance.asset->info();
      if (info.kind != kind()) {
        fail_in(path_, "cannot hold both {} and {}. Export each kind to a file of its own.", name_of(kind()),
                name_of(info.kind));
      }
      plan_.count += info.count;
      plan_.bounds_m.extend(instance.world_from_asset * info.bounds_m);
    }
  }

  Notes run() {
    return kind() == Kind::points ? write_points() : kind() == Kind::splats ? write_splats() : write_meshes();
  }

 private:
  Kind kind() const { return instances_.front().asset->info().kind; }

  [[noreturn]] void refuse(std::string_view formats) const {
    fail_in(path_, "cannot hold {}. Give it the extension {}.", kind() == Kind::mesh ? "a mesh" : name_of(kind()),
            formats);
  }

  Notes write_points() {
    std::uint16_t attributes = repaint_ != nullptr ? has_colors : 0;
    for (const Instance& instance : instances_) attributes |= instance.asset->info().attributes;
    plan_.has_colors = (attributes & has_colors) != 0;
    plan_.has_intensities = (attributes & has_intensities) != 0;
    plan_.has_classes = (attributes & has_classes) != 0;
    plan_.has_normals = (attributes & has_normals) != 0;
    const auto make = extension_ == ".laz" || extension_ == ".las" ? io::make_las_writer
                      : extension_ == ".ply"                       ? io::make_ply_point_writer
                      : extension_ == ".pcd"                       ? io::make_pcd_writer
                      : extension_ == ".glb"                       ? io::make_glb_point_writer
                                                                   : nullptr;
    if (make == nullptr) refuse(".laz, .las, .ply, .pcd or .glb");
    return stream(*make(path_, plan_), [&](const Instance& instance, std::uint32_t page) {
      Points points = unpack_points(*instance.asset, page, attributes | (repaint_ != nullptr ? has_normals : 0));
      transform_vertices(points.positions, points.normals, instance.world_from_asset);
      return points;
    });
  }

  Notes write_splats() {
    plan_.antialiased = (instances_.front().asset->info().attributes & is_antialiased) != 0;
    for (const Instance& instance : instances_) {
      const std::uint16_t attributes = instance.asset->info().attributes;
      plan_.sh_degree = max(plan_.sh_degree, attributes & sh_degree_bits);
      if (((attributes & is_antialiased) != 0) != plan_.antialiased) {
        fail_in(path_, "cannot hold both antialiased and classic splats. Export each to a file of its own.");
      }
    }
    const auto make = extension_ == ".ply"   ? io::make_ply_splat_writer
                      : extension_ == ".spz" ? io::make_spz_writer
                      : extension_ == ".glb" ? io::make_glb_splat_writer
                                             : nullptr;
    if (make == nullptr) refuse(".ply, .spz or .glb");
    return stream(*make(path_, plan_), [&](const Instance& instance, std::uint32_t page) {
      Splats splats = unpack_splats(*instance.asset, page, plan_.sh_degree);
      io::transform_splats(splats, instance.world_from_asset);
      return splats;
    });
  }

  static void repaint(const Instance& /*instance*/, Splats& /*splats*/) {}
  void repaint(const Instance& instance, Points& points) const {
    if (repaint_ == nullptr) return;
    repaint_->points(points, (instance.asset->info().attributes & has_normals) != 0);
    if (!plan_.has_normals) points.normals.clear();
  }
  /// Instances then no longer share their meshes.
  io::Model repainted(const io::Model& model) const {
    io::Model out;
    for (const io::Model::Node& node : model.nodes) {
      out.nodes.emplace_back();
      for (const int index : node.meshes) {
        out.nodes.back().meshes.push_back(static_cast<int>(out.meshes.size()));
        repaint_->mesh(out.meshes.emplace_back(placed(model.meshes[index], node.parent_from_node)));
      }
    }
    return out;
  }

  template <class Batch, class Unpack>
  Notes stream(io::Writer<Batch>& writer, const Unpack& unpack) const {
    std::uint64_t done = 0;
    for (const Instance& instance : instances_) {
      const std::span<const PageInfo> pages = instance.asset->pages();
      map_in_order(
          std::ranges::count_if(pages, is_full_detail), 2 * tbb::this_task_arena::max_concurrency(),
          [&](std::size_t page) { return unpack(instance, page); },
          [&](Batch batch) {
            tbb::this_task_arena::isolate([&] { repaint(instance, batch), writer.add(batch); });
            report(progress_, "writing",
                   static_cast<double>(done += batch.positions.size()) / static_cast<double>(plan_.count));
          });
    }
    return writer.finish();
  }

  Notes write_meshes() const {
    if (extension_ != ".glb" && extension_ != ".ply") refuse(".glb or .ply");
    const io::Model model = repaint_ != nullptr ? repainted(unpack_model(instances_)) : unpack_model(instances_);
    if (extension_ == ".ply") return write_as_one_mesh(model);
    io::write_glb(path_, model, plan_.up);
    return {};
  }

  /// PLY has one mesh and no materials, so each part's base colour goes into its vertices.
  Notes write_as_one_mesh(const io::Model& model) const {
    const bool with_normals = std::ranges::none_of(model.meshes, [](const Mesh& mesh) { return mesh.normals.empty(); });
    Mesh all{.material = {.base_color = {1, 1, 1, 1}}};
    for (const io::Model::Node& node : model.nodes) {
      for (const int index : node.meshes) {
        Mesh part = placed(model.meshes[index], node.parent_from_node);
        if (part.material.base_color_texture.image) all.material.base_color_texture = part.material.base_color_texture;
        const auto first = static_cast<std::uint32_t>(all.positions.size());
        for (const auto& t : part.triangles) all.triangles.push_back({first + t[0], first + t[1], first + t[2]});
        part.colors.resize(part.positions.size(), {1, 1, 1, 1});
        for (Float4& color : part.colors)
          std::ranges::transform(color, part.material.base_color, color.begin(), std::multiplies());
        all.positions.insert(all.positions.end(), part.positions.begin(), part.positions.end());
        all.colors.insert(all.colors.end(), part.colors.begin(), part.colors.end());
        if (with_normals) all.normals.insert(all.normals.end(), part.normals.begin(), part.normals.end());
      }
    }
    return io::write_ply_mesh(path_, all);
  }

  std::span<const Instance> instances_;
  std::filesystem::path path_;
  std::string extension_;
  const Progress& progress_;
  const Repaint* repaint_;
  io::WritePlan plan_;
};

}  // namespace

void check_export_name(const std::filesystem::path& path) {
  if (std::ranges::count(std::array{".laz", ".las", ".ply", ".pcd", ".spz", ".glb"}, lower_extension(path)) == 0) {
    fail_usage("{}: an export's name must end in .laz, .las, .ply, .pcd, .spz or .glb. For .scan, use import.",
               path.string());
  }
}

void check_not_an_input(const Scene::State& scene, const std::filesystem::path& path) {
  for (const Object& object : scene.objects) {
    if (std::error_code absent; std::filesystem::equivalent(object.state().data().name, path, absent)) {
      fail_usage("{}: is an input too, and an export does not keep all that a file holds. Choose another name.",
                 path.string());
    }
  }
}

Notes export_instances(Scene::State& scene, std::span<const Instance> instances, const std::filesystem::path& path,
                       const Progress& progress, const Repaint* repaint) {
  if (instances.empty()) fail_in(path, "was not written, because the scene is empty.");
  return scene.arena.execute(
      [&] { return Exporter(instances, scene.up(scene.settings), path, progress, repaint).run(); });
}

Notes Scene::export_to(const std::filesystem::path& path, const Progress& progress) const {
  check_export_name(path);
  const std::scoped_lock lock(*state_->mutex);
  check_not_an_input(*state_, path);
  return export_instances(*state_, instances_of(*this), path, progress, nullptr);
}

}  // namespace scanlight
