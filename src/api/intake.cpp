#include "api/intake.h"

#include "api/setting_text.h"
#include "base/fail.h"
#include "io/formats/formats.h"
#include "io/points/crs.h"
#include "scene/world.h"

namespace scanlight {
namespace {

std::optional<Grid> grid_of(const Georeference& georeference) {
  if (!georeference.grid) return std::nullopt;
  const Vec3d unit_m = to_vec(georeference.metres_per_unit);
  return Grid{to_vec(georeference.grid->offset) * unit_m, abs(to_vec(georeference.grid->scale) * unit_m)};
}

/// For a node that is named as a cell or a portal: the box of its meshes, or else a cube of side 2, as modellers draw a
/// node that has none.
std::optional<Zone> zone_of(const io::Model& model, const io::Model::Node& node) {
  constexpr std::string_view kCell = "sl_cell_", kPortal = "sl_portal_";
  const bool is_portal = node.name.starts_with(kPortal);
  if (!is_portal && !node.name.starts_with(kCell)) return std::nullopt;
  Box3d box;
  for (const int mesh : node.meshes) {
    for (const Double3& position : model.meshes[mesh].positions) box.extend(to_vec(position));
  }
  if (!(length(box.size()) < 1e15)) box = {{-1, -1, -1}, {1, 1, 1}};
  return Zone{
      node.name.substr(is_portal ? kPortal.size() : kCell.size()), is_portal, {{}, box.centre()}, box.size() / 2.0};
}

}  // namespace

io::ReadOptions read_options(const LoadSettings& settings) {
  return {settings.units ? setting_text::metres_in(*settings.units) : std::nullopt, settings.color_bits,
          settings.bin_fields, settings.crs.value_or("")};
}

Intake::Intake(const Paths& files, const LoadSettings& settings, CookOptions options, std::vector<std::string> notes)
    : options_(std::move(options)),
      excluded_(settings.exclude),
      info_{.notes = std::move(notes)},
      file_count_(files.size()) {
  options_.lod_limit = settings.lod_limit.value_or(options_.lod_limit);
  // Every file is opened first, so that a missing one is reported before hours of reading.
  std::vector<double> sizes;
  double total = 0;
  for (const std::filesystem::path& file : files) total += sizes.emplace_back(InputFile(file).size() + 1);
  for (std::size_t i = 0; i < files.size(); ++i) {
    share_ = sizes[i] / total;
    read(files[i], read_options(settings));
    done_ += share_;
  }
  if (settings.up) info_.up = *settings.up, info_.up_is_stated = true;
  for (const std::string& name : excluded_) {
    if (info_.kind == Kind::mesh && !excluded_found_.contains(name))
      info_.notes.push_back(fmt::format("No node is named {:?}, so none was left out for it.", name));
  }
}

void Intake::read(const std::filesystem::path& file, const io::ReadOptions& options) {
  has_records_ = false;
  const io::FileFacts facts = io::read_file(file, options, *this);
  if (first_file_.empty()) {
    first_file_ = file;
    info_.kind = facts.kind;
    info_.up = facts.stated_up.value_or(io::usual_up(file, facts.kind));
  } else if (facts.kind != info_.kind) {
    fail_in(file, "holds {}, and {} holds {}; one asset has one kind. Give them as separate inputs of a scene.",
            name_of(facts.kind), first_file_.string(), name_of(info_.kind));
  }
  if (facts.stated_up) {
    if (info_.up_is_stated && *facts.stated_up != info_.up) {
      fail_in(
          file,
          "has {} up, and an earlier file has {}. Give them as separate inputs of a scene, which turns them to match.",
          name_of(*facts.stated_up), name_of(info_.up));
    }
    info_.up = *facts.stated_up, info_.up_is_stated = true;
  }
  for (const std::string& note : facts.notes) {
    // Tiles mostly say the same things, and once is enough.
    const bool said =
        std::ranges::any_of(info_.notes, [&](const std::string& earlier) { return earlier.ends_with(note); });
    if (!said) info_.notes.push_back(file_count_ == 1 ? note : fmt::format("{}: {}", file.filename().string(), note));
  }
  if (has_records_) merge(file, facts);
}

/// The asset's grid is the finest of its files', so no point moves by more than half of that step.
void Intake::merge(const std::filesystem::path& file, const io::FileFacts& facts) {
  const Georeference& theirs = facts.georeference;
  Georeference& ours = info_.georeference;
  if (!std::exchange(merged_records_, true)) {
    ours = theirs;
    return;
  }
  if (ours.crs_wkt.empty()) ours.crs_wkt = theirs.crs_wkt;
  if (!theirs.crs_wkt.empty() && theirs.crs_wkt != ours.crs_wkt && !io::same_crs(theirs.crs_wkt, ours.crs_wkt)) {
    fail_in(file, "is in {}, and an earlier file is in {}. Set --crs to bring them into one system.",
            io::crs_name(theirs.crs_wkt), io::crs_name(ours.crs_wkt));
  }
  if (!ours.grid || !theirs.grid || theirs.metres_per_unit != ours.metres_per_unit) {
    ours.grid.reset();
  } else {
    for (int axis = 0; axis < 3; ++axis) {
      if (abs(theirs.grid->scale[axis]) >= abs(ours.grid->scale[axis])) continue;
      ours.grid->scale[axis] = theirs.grid->scale[axis];
      ours.grid->offset[axis] = theirs.grid->offset[axis];
    }
  }
}

void Intake::add(Points points) {
  if (!points_) points_ = cook_points(options_);
  has_records_ = has_records_ || !points.positions.empty();
  points_->add(points);
}

void Intake::add(Splats splats) {
  if (!splats_) splats_ = cook_splats(options_);
  has_records_ = true;
  splats_->add(splats);
}

void Intake::add(io::Model model) {
  has_records_ = true;
  const io::Model& kept = models_.emplace_back(std::move(model));
  std::vector<std::optional<Affine3d>> asset_from_node;  // Nothing for a node that is left out.
  for (const io::Model::Node& node : kept.nodes) {
    std::optional<Affine3d> above = node.parent < 0 ? Affine3d{} : asset_from_node[node.parent];
    if (std::ranges::count(excluded_, node.name) > 0) {
      excluded_found_.insert(node.name);
      above.reset();
    }
    if (above) {
      above = *above * node.parent_from_node;
      if (node.light) info_.lights.push_back(transformed(*node.light, *above));
      if (const std::optional<Zone> zone = zone_of(kept, node)) {
        if (abs(determinant(above->linear)) > 0) info_.zones.push_back(zone->transformed(*above));
      } else {
        for (const int mesh : node.meshes) placed_.push_back({&kept.meshes[mesh], *above});
      }
    }
    asset_from_node.push_back(above);
  }
}

void Intake::progress(double fraction) { report(options_.progress, "reading", done_ + share_ * fraction); }

std::uint64_t Intake::page_bytes() const {
  return points_ ? points_->page_bytes() : splats_ ? splats_->page_bytes() : 0;
}

std::shared_ptr<const PagedAsset> Intake::finish(AssetWriter& writer) {
  if (info_.kind == Kind::mesh) return cook_meshes(placed_, std::move(info_), writer, options_);
  const std::optional<Grid> grid = grid_of(info_.georeference);
  if (points_) return points_->finish(std::move(info_), grid, writer);
  if (splats_) return splats_->finish(std::move(info_), grid, writer);
  return writer.finish(std::move(info_), {});
}

}  // namespace scanlight
