#include "io/formats/formats.h"

#include <algorithm>

#include "base/fail.h"
#include "io/meshes/fbx.h"
#include "io/meshes/gltf.h"
#include "io/meshes/obj.h"
#include "io/meshes/stl.h"
#include "io/ply/ply.h"
#include "io/points/colmap_points.h"
#include "io/points/e57.h"
#include "io/points/ept.h"
#include "io/points/las.h"
#include "io/points/pcd.h"
#include "io/points/ptx.h"
#include "io/points/sweep_bin.h"
#include "io/points/xyz.h"
#include "io/splats/ksplat.h"
#include "io/splats/sog.h"
#include "io/splats/splat.h"
#include "io/splats/spz.h"

namespace scanlight::io {
namespace {

namespace fs = std::filesystem;

using Reader = FileFacts (*)(const InputFile&, const ReadOptions&, Sink&);
using Key = std::pair<std::string_view, Reader>;

constexpr Key kByFirstBytes[] = {{"LASF", read_las},        {"ASTM-E57", read_e57}, {"ply\n", read_ply},
                                 {"ply\r", read_ply},       {"glTF", read_gltf},    {"NGSP", read_spz},
                                 {"Kaydara FBX", read_fbx}, {"# .PCD", read_pcd}};

/// The index of a data set, in order of preference.
constexpr Key kByName[] = {{"lod-meta.json", read_sog},
                           {"meta.json", read_sog},
                           {"ept.json", read_ept},
                           {"points3D.bin", read_colmap_points},
                           {"points3D.txt", read_colmap_points}};

constexpr Key kByExtension[] = {
    {".las", read_las},       {".laz", read_las},  {".e57", read_e57},    {".pcd", read_pcd},  {".ply", read_ply},
    {".pts", read_pts},       {".ptx", read_ptx},  {".xyz", read_xyz},    {".csv", read_xyz},  {".txt", read_xyz},
    {".tsv", read_xyz},       {".asc", read_xyz},  {".xyzrgb", read_xyz}, {".xyzn", read_xyz}, {".bin", read_sweep_bin},
    {".sog", read_sog},       {".zip", read_sog},  {".json", read_sog},   {".spz", read_spz},  {".splat", read_splat},
    {".ksplat", read_ksplat}, {".glb", read_gltf}, {".gltf", read_gltf},  {".obj", read_obj},  {".stl", read_stl},
    {".fbx", read_fbx}};

/// Names that other files share: a folder's notes, a glTF's buffers. In a folder they count only if nothing else does.
bool is_vague(const fs::path& path) {
  constexpr std::string_view kVague[] = {".txt", ".csv", ".tsv", ".asc", ".bin", ".zip", ".json"};
  return std::ranges::count(kVague, lower_extension(path)) > 0;
}

Reader look_up(std::span<const Key> keys, std::string_view key) {
  const auto found = std::ranges::find(keys, key, &Key::first);
  return found == keys.end() ? nullptr : found->second;
}

Reader reader_for(const InputFile& file) {
  if (file.size() == 0) fail_in(file.path(), "is empty. Copy or export it again.");
  const Bytes start = file.read(0, min<std::uint64_t>(file.size(), 16));
  for (const auto& [magic, reader] : kByFirstBytes) {
    if (as_text(start).starts_with(magic)) return reader;
  }
  if (as_text(start).starts_with("version https:"))
    fail_in(file.path(), "is a Git LFS pointer, not the data. Run `git lfs pull`.");
  if (const Reader reader = look_up(kByName, file.path().filename().string())) return reader;
  if (const Reader reader = look_up(kByExtension, lower_extension(file.path()))) return reader;
  fail_in(
      file.path(),
      "is in an unknown format. scanlight reads LAS, LAZ, EPT, E57, PCD, PLY, PTS, PTX, XYZ, CSV, KITTI .bin, COLMAP, "
      "SOG, SPZ, .splat, .ksplat, glTF, OBJ, STL, FBX and .scan.");
}

void list_folder(const fs::path& folder, std::vector<fs::path>& files) {
  for (const auto& [name, reader] : kByName) {
    if (fs::exists(folder / name)) return files.push_back(folder / name);
  }
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_directory()) {
      if (!entry.is_symlink()) list_folder(entry.path(), files);
    } else if (look_up(kByExtension, lower_extension(entry.path())) != nullptr &&
               lower_extension(entry.path()) != ".json") {
      files.push_back(entry.path());
    }
  }
}

}  // namespace

FileFacts read_file(const fs::path& path, const ReadOptions& options, Sink& sink) {
  const InputFile file(path);
  return reader_for(file)(file, options, sink);
}

Axis usual_up(const fs::path& path, Kind kind) {
  return kind == Kind::splats ? Axis::minus_y : lower_extension(path) == ".obj" ? Axis::y : Axis::z;
}

std::vector<fs::path> files_of(const fs::path& input, std::vector<std::string>& notes) {
  std::error_code reported_on_opening;
  if (!fs::is_directory(input, reported_on_opening)) return {input};
  std::vector<fs::path> files;
  try {
    list_folder(input, files);
  } catch (const fs::filesystem_error& error) {
    fail_in(error.path1(), "cannot be listed ({}).", error.code().message());
  }
  const auto is_doubtful = [](const fs::path& path) {
    return is_vague(path) && look_up(kByName, path.filename().string()) == nullptr;
  };
  if (const auto doubtful = std::ranges::find_if(files, is_doubtful);
      doubtful != files.end() && !std::ranges::all_of(files, is_doubtful)) {
    const std::string example = doubtful->filename().string();
    notes.push_back(fmt::format("Left out {} files that need not be data, such as {}. Name them to read them.",
                                std::erase_if(files, is_doubtful), example));
  }
  if (files.empty()) fail_in(input, "is a folder with no file that scanlight reads.");
  return files;
}

}  // namespace scanlight::io
