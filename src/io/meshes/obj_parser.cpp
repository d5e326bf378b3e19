#include "io/meshes/obj_parser.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "io/meshes/model_tools.h"
#include "io/meshes/statement_reader.h"

namespace scanlight::io {
namespace {

/// Stands for a vertex without a colour until the scale of the others is known.
constexpr Float3 kNoColor = {-1, -1, -1};

/// The highest index into one array. Faces may come before their vertices, so it is checked at the end.
struct Demand {
  std::string_view what;
  std::uint64_t count = 0;
  std::uint64_t line = 0;
};

class Parser {
 public:
  explicit Parser(const InputFile& file) : file_(file), in_(file) {}

  ObjContents parse(Sink& sink, std::vector<std::string>& notes) {
    for (std::uint64_t count = 1; in_.next(); ++count) {
      read_statement();
      if (count % 65536 == 0) sink.progress(in_.lines().progress());
    }
    in_.finish(notes);
    check(position_demand_, obj_.positions.size());
    check_or_forget(uv_demand_, obj_.uvs.size(), &ObjContents::Corner::uv, notes);
    check_or_forget(normal_demand_, obj_.normals.size(), &ObjContents::Corner::normal, notes);
    finish_colors(notes);
    if (skipped_count_ > 0) {
      notes.push_back(fmt::format("Statements that are not polygons were left out: {}, the first being {}.",
                                  skipped_count_, first_skipped_));
    }
    return std::move(obj_);
  }

 private:
  void read_statement() {
    if (in_.is("v")) {
      read_vertex();
    } else if (in_.is("f")) {
      read_face();
    } else if (in_.is("vt")) {
      obj_.uvs.push_back({static_cast<float>(in_.number()), static_cast<float>(in_.optional_number().value_or(0))});
    } else if (in_.is("vn")) {
      obj_.normals.push_back(to_array(cast<float>(read_vector())));
    } else if (in_.is("s")) {
      const std::string_view group = in_.word();
      smoothing_group_ = group == "on" ? 1 : static_cast<std::uint32_t>(parse_integer(group).value_or(0));
    } else if (in_.is("mtllib")) {
      if (std::ranges::count(obj_.libraries, in_.rest()) == 0) obj_.libraries.emplace_back(in_.rest());
    } else if (in_.is("o") || in_.is("g") || in_.is("usemtl")) {
      if (in_.is("o")) group_.clear();
      (in_.is("o") ? object_ : in_.is("g") ? group_ : material_) = in_.rest();
      part_ = nullptr;
    } else if (!in_.is("p")) {
      skip();
    }
  }

  void skip() {
    if (skipped_count_++ == 0) {
      first_skipped_ = fmt::format("{} on line {}", excerpt(in_.keyword()), in_.lines().line_number());
    }
  }

  Vec3d read_vector() { return {in_.number(), in_.number(), in_.number()}; }

  /// After the position comes nothing, a weight for curves, or a colour with perhaps an alpha.
  void read_vertex() {
    obj_.positions.push_back(to_array(read_vector()));
    Float4 extras{};
    std::size_t count = 0;
    for (; const auto extra = in_.optional_number(); ++count) extras[min<std::size_t>(count, 3)] = *extra;
    if (count < 3) return;
    obj_.colors.resize(obj_.positions.size(), kNoColor);
    obj_.colors.back() = {extras[0], extras[1], extras[2]};
  }

  void finish_colors(std::vector<std::string>& notes) {
    if (obj_.colors.empty()) return;
    obj_.colors.resize(obj_.positions.size(), kNoColor);
    const bool in_bytes =
        std::ranges::any_of(obj_.colors, [](const Float3& c) { return max_component(to_vec(c)) >= 2; });
    if (in_bytes) notes.emplace_back("Vertex colours exceed 1, so they were read as 0 to 255.");
    for (Float3& color : obj_.colors) {
      if (color == kNoColor) color.fill(255);
      color = clamp_to_unit(to_array(to_vec(color) / (in_bytes ? 255.0F : 1.0F)));
    }
  }

  /// Takes one index and its slash from the front of a corner such as `7//-2`.
  std::uint32_t take_index(std::string_view& corner, std::size_t defined, Demand& demand) {
    std::int64_t index = 0;
    corner.remove_prefix(std::from_chars(corner.data(), corner.data() + corner.size(), index).ptr - corner.data());
    if (corner.starts_with('/')) corner.remove_prefix(1);
    if (index == 0) return ObjContents::kNone;
    if (index < 0) index += static_cast<std::int64_t>(defined) + 1;
    if (index <= 0)
      in_.lines().fail("a face reaches back past the first of the {}. Export the file again.", demand.what);
    if (std::cmp_greater(index, demand.count))
      demand = {demand.what, static_cast<std::uint64_t>(index), in_.lines().line_number()};
    return static_cast<std::uint32_t>(index - 1);
  }

  void read_face() {
    corners_.clear();
    for (std::string_view word = in_.word(); !word.empty(); word = in_.word()) {
      std::string_view rest = word;
      corners_.push_back({take_index(rest, obj_.positions.size(), position_demand_),
                          take_index(rest, obj_.uvs.size(), uv_demand_),
                          take_index(rest, obj_.normals.size(), normal_demand_)});
      if (corners_.back().position == ObjContents::kNone || !rest.empty()) {
        in_.lines().fail(
            "{} is not a corner such as 1, 1/2 or 1/2/3, counted from 1. Correct the line or export the file again.",
            excerpt(word));
      }
    }
    if (corners_.size() < 3) return skip();
    if (part_ == nullptr) choose_part();
    part_->faces.push_back({static_cast<std::uint32_t>(corners_.size()), smoothing_group_});
    part_->corners.insert(part_->corners.end(), corners_.begin(), corners_.end());
  }

  int node_named(const std::string& name, int parent) {
    const auto [entry, is_new] = nodes_.try_emplace({parent, name}, obj_.nodes.size());
    if (is_new) obj_.nodes.push_back({.name = name, .parent = parent});
    return entry->second;
  }

  void choose_part() {
    const int object = object_.empty() ? -1 : node_named(object_, -1);
    const int node = group_.empty() && object >= 0 ? object : node_named(group_, object);
    const auto [entry, is_new] = parts_.try_emplace({node, material_}, obj_.parts.size());
    if (is_new) obj_.parts.push_back({node, material_});
    part_ = &obj_.parts[entry->second];
  }

  void check(const Demand& demand, std::size_t defined) const {
    if (demand.count <= defined) return;
    fail_in(file_.path(), "line {}: a face uses number {} of the {}, but there are {}. Copy or export the file again.",
            demand.line, demand.count, demand.what, defined);
  }

  /// Some exporters write indices for an array that they leave out altogether.
  void check_or_forget(const Demand& demand, std::size_t defined, std::uint32_t ObjContents::Corner::* index,
                       std::vector<std::string>& notes) {
    if (defined > 0 || demand.count == 0) return check(demand, defined);
    notes.push_back(fmt::format("Faces refer to {}, but the file has none.", demand.what));
    for (ObjContents::Part& part : obj_.parts) {
      for (ObjContents::Corner& corner : part.corners) corner.*index = ObjContents::kNone;
    }
  }

  const InputFile& file_;
  StatementReader in_;
  ObjContents obj_;
  Demand position_demand_{"vertices"}, uv_demand_{"texture coordinates"}, normal_demand_{"normals"};
  std::string object_, group_, material_;
  std::uint32_t smoothing_group_ = 0;
  std::map<std::pair<int, std::string>, int> nodes_;          ///< By parent and name.
  std::map<std::pair<int, std::string>, std::size_t> parts_;  ///< By node and material.
  ObjContents::Part* part_ = nullptr;                         ///< Null until a face needs it.
  std::vector<ObjContents::Corner> corners_;
  std::uint64_t skipped_count_ = 0;
  std::string first_skipped_;
};

}  // namespace

ObjContents parse_obj(const InputFile& file, Sink& sink, std::vector<std::string>& notes) {
  return Parser(file).parse(sink, notes);
}

}  // namespace scanlight::io
