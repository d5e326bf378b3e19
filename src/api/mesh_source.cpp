#include "api/mesh_source.h"

#include <set>

#include "api/intake.h"
#include "api/live.h"
#include "api/scene_state.h"
#include "api/unpack.h"
#include "base/fail.h"
#include "base/names.h"
#include "cook/bulk.h"
#include "io/formats/formats.h"
#include "io/meshes/glb_writer.h"
#include "io/meshes/gltf.h"
#include "io/meshes/model_tools.h"
#include "io/meshes/obj_writer.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& input, Kind kind) {
  fail_in(input, "holds {}, and a mesh is needed here. `scanlight collider` makes one of them.", name_of(kind));
}

/// A file that only has such a name is left to read_file(), which knows what else it may be.
bool is_gltf(const fs::path& input) {
  const InputFile file(input);
  const Bytes start = file.read(0, min<std::uint64_t>(file.size(), 256));
  return as_text(start).starts_with("glTF") ||
         (lower_extension(input) == ".gltf" && as_text(start).find('{') != std::string::npos);
}

class ModelSink final : public io::Sink {
 public:
  ModelSink(const fs::path& input, const Progress& progress) : input_(input), progress_(progress) {}

  io::Model model;

 private:
  void add(Points /*points*/) override { refuse(input_, Kind::points); }
  void add(Splats /*splats*/) override { refuse(input_, Kind::splats); }
  void add(io::Model read) override { model = std::move(read); }
  void progress(double fraction) override { report(progress_, "reading", fraction); }

  const fs::path& input_;
  const Progress& progress_;
};

/// Keeps only the meshes that the remaining nodes place, with only their valid triangles.
MeshSource leave_out(MeshSource whole, const std::vector<std::string>& names) {
  io::Model& all = whole.model;
  MeshSource source{.notes = std::move(whole.notes),
                    .accessories = {{}, whole.accessories.animations, whole.accessories.left_out}};
  std::vector<int> node_numbers, mesh_numbers(all.meshes.size(), -1);
  std::set<std::string> unused(names.begin(), names.end());
  for (io::Model::Node& node : all.nodes) {
    unused.erase(node.name);
    const bool kept = std::ranges::count(names, node.name) == 0 && (node.parent < 0 || node_numbers[node.parent] >= 0);
    node_numbers.push_back(kept ? static_cast<int>(source.model.nodes.size()) : -1);
    if (!kept) continue;
    if (node.parent >= 0) node.parent = node_numbers[node.parent];
    for (int& mesh : node.meshes) {
      if (mesh_numbers[mesh] < 0) {
        mesh_numbers[mesh] = static_cast<int>(source.model.meshes.size());
        source.model.meshes.push_back(std::move(all.meshes[mesh]));
        if (!whole.influences.empty()) source.influences.push_back(std::move(whole.influences[mesh]));
      }
      mesh = mesh_numbers[mesh];
    }
    source.model.nodes.push_back(node);
    if (!whole.accessories.nodes.empty())
      source.accessories.nodes.push_back(std::move(whole.accessories.nodes[node_numbers.size() - 1]));
  }
  for (io::Accessories::Node& node : source.accessories.nodes) {
    for (int& joint : node.skin ? std::span(node.skin->joints) : std::span<int>()) {
      if (node_numbers[joint] < 0)
        fail_usage("{:?} is a joint of a skin, so it cannot be left out.", all.nodes[joint].name);
      joint = node_numbers[joint];
    }
  }
  for (const std::string& name : unused)
    source.notes.push_back(fmt::format("No node is named {:?}, so none was left out for it.", name));
  std::size_t dropped = 0;
  for (Mesh& mesh : source.model.meshes) {
    dropped += std::erase_if(mesh.triangles, [&](const io::Triangle& triangle) {
      return !std::ranges::all_of(triangle,
                                  [&](std::uint32_t i) { return is_valid_position(to_vec(mesh.positions[i])); });
    });
  }
  if (dropped > 0) source.notes.push_back(fmt::format("Dropped {} triangles whose corners are not finite.", dropped));
  return source;
}

}  // namespace

MeshSource read_mesh_source(const fs::path& input, LoadSettings settings, const Resources& resources,
                            const Progress& progress) {
  check(settings);
  if (std::error_code absent;
      is_scene_file(input) || lower_extension(input) == ".scan" || fs::is_directory(input, absent)) {
    Scene scene({Device::cpu, resources.threads, resources.memory});
    settings.lod_limit = 0;
    scene.add_input(input, settings, progress);
    Settings shown = scene.settings();
    shown.up = settings.up ? settings.up : shown.up;
    scene.set_settings(shown);
    return mesh_source_of(scene);
  }
  ModelSink sink(input, progress);
  MeshSource source;
  const io::FileFacts facts = is_gltf(input) ? io::read_whole_gltf(InputFile(input), read_options(settings), sink,
                                                                   source.accessories, source.influences)
                                             : io::read_file(input, read_options(settings), sink);
  if (facts.kind != Kind::mesh) refuse(input, facts.kind);
  source.model = std::move(sink.model), source.notes = facts.notes;
  source = leave_out(std::move(source), settings.exclude);
  if (lower_extension(input) == ".fbx")
    source.accessories.left_out = {"any skins, animations, lights and cameras of FBX"};
  const Extent3d extent = extent_of(source.model);
  if (!(extent.diameter_m > 0)) fail_in(input, "has no surface left to work on. Check what --exclude leaves out.");
  const std::optional<Axis> stated = settings.up ? settings.up : facts.stated_up;
  source.up = stated.value_or(length(extent.centre_m) > kSurveyDistanceM ? Axis::z : io::usual_up(input, Kind::mesh));
  if (!stated) source.notes.push_back(fmt::format("Guessed that {} is up; set `up` if it is not.", name_of(source.up)));
  for (std::string& note : source.notes) note = fmt::format("{}: {}", input.string(), note);
  return source;
}

std::vector<Instance> instances_of(const Scene& scene) {
  const std::scoped_lock lock(*scene.state().mutex);
  const Axis up = scene.up();
  std::vector<Instance> instances;
  for (const Object& object : scene.objects()) {
    const std::shared_ptr<const PagedAsset> pages = pages_at(object.state().data(), scene.settings().clock);
    if (pages->info().count > 0) instances.push_back({pages, object.state().world_from_asset(up)});
  }
  return instances;
}

MeshSource mesh_source_of(const Scene& scene) {
  const std::scoped_lock lock(*scene.state().mutex);
  std::vector<std::string> names;
  for (const Object& object : scene.objects()) {
    const Asset::State& asset = object.state().data();
    if (asset.paged->info().count == 0) continue;
    if (asset.paged->info().kind != Kind::mesh) refuse(asset.name, asset.paged->info().kind);
    names.push_back(fs::path(asset.name).stem().string());
  }
  MeshSource source{unpack_model(instances_of(scene)), scene.up(), scene.notes()};
  if (!(extent_of(source.model).diameter_m > 0)) fail("the scene has no surface to work on.");
  for (std::size_t i = 0; i < names.size(); ++i) source.model.nodes[i].name = names[i];
  return source;
}

Extent3d extent_of(const io::Model& model) {
  const std::vector<Affine3d> poses = io::world_from_nodes(model);
  const auto for_each_corner = [&](const auto& visit) {
    for (std::size_t i = 0; i < poses.size(); ++i) {
      for (const int index : model.nodes[i].meshes) {
        const Mesh& mesh = model.meshes[index];
        for (const io::Triangle& triangle : mesh.triangles) {
          for (const std::uint32_t vertex : triangle) {
            if (const Vec3d p = poses[i] * to_vec(mesh.positions[vertex]); is_finite(p)) visit(p);
          }
        }
      }
    }
  };
  Box3d box;
  for_each_corner([&](const Vec3d& p) { box.extend(p); });
  if (box.empty()) return {};
  Extent3d extent{box.centre()};
  for_each_corner([&](const Vec3d& p) { extent.diameter_m = max(extent.diameter_m, 2 * length(p - extent.centre_m)); });
  return extent;
}

double Screen::pixel_m(double distance_m) const { return distance_m * radians(fov) / width; }

int screen_size_of(double diameter_m, double pixel_m) {
  return static_cast<int>(min(diameter_m / pixel_m + 1e-6, 1e8));
}

int texture_size_for(int screen_size) { return static_cast<int>(std::bit_ceil(2U * max(screen_size, 8))); }

void check_mesh_name(const fs::path& path, const Paths& inputs) {
  if (lower_extension(path) != ".glb" && lower_extension(path) != ".obj")
    fail_usage("{}: a mesh's name must end in .glb or .obj.", path.string());
  for (const fs::path& input : inputs) {
    if (std::error_code absent; fs::equivalent(input, path, absent))
      fail_usage("{}: is an input too, and would be lost. Choose another name.", path.string());
  }
}

void save_mesh(const fs::path& path, const Mesh& mesh, Axis up) {
  check_mesh_name(path);
  check_mesh(mesh);
  const io::Model model{{mesh}, {{.name = mesh.material.name, .meshes = {0}}}};
  if (lower_extension(path) == ".glb") return io::write_glb(path, model, up);
  io::write_objs(std::array{io::ObjFile{path, &model}}, fs::path(path).replace_extension(".mtl"));
}

}  // namespace scanlight
