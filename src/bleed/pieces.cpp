#include "bleed/pieces.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "bleed/cut.h"
#include "bleed/placed_triangles.h"
#include "scene/place.h"

namespace scanlight::bleed {
namespace {

/// With its coat, its share of the tree, and its piece or patch.
constexpr std::uint64_t kBytesPerShape = 330, kMostShapes = (1 << 20) - (1 << 16);

void set_colors(Piece& piece, const Surface<float>& surface, bool with_emission) {
  piece.albedo = pack_radiance(surface.color);
  piece.glow = with_emission ? pack_radiance(surface.finish.emission) : 0;
}

class Taker {
 public:
  Taker(std::span<const Subject> subjects, const World& world, const Quality& quality, const Spacing& spacing,
        Geometry& geometry)
      : subjects_(subjects),
        quality_(quality),
        spacing_(spacing),
        view_(make_view(world, {{}, spacing.origin_m}, 0)),
        geometry_(geometry) {}

  Pieces run() {
    // The smallest meshes come first, so that the room for triangles which they leave goes to the largest.
    std::vector<std::size_t> order(subjects_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return subjects_[i].info().count; });
    std::uint64_t meshes = std::ranges::count(subjects_, Kind::mesh, [](const Subject& s) { return s.info().kind; });
    const std::uint64_t most = min(kMostShapes, quality_.bytes / 2 / kBytesPerShape);
    for (const std::size_t i : order) {
      if (subjects_[i].info().kind != Kind::mesh) {
        add_scan(i);
      } else {
        add_mesh(i, (most - min<std::uint64_t>(geometry_.shapes.size(), most)) / meshes--);
      }
    }
    for (const auto& [key, box_m] : blocks_) out_.attractors.push_back({box_m, key[0]});
    return std::move(out_);
  }

 private:
  void attract(const Box<float>& box_m, int level) {
    const Vec3f block = box_m.centre() / static_cast<float>(spacing_.metres(level + 5));
    const std::array key{level, floor_to_int(block.x), floor_to_int(block.y), floor_to_int(block.z)};
    if (last_block_ == nullptr || last_block_->first != key) last_block_ = &*blocks_.try_emplace(key).first;
    last_block_->second.extend(box_m);
  }

  /// Finer near the lit objects whose surfels are finer.
  Tolerance tolerance_for(std::size_t index, double share) const {
    std::vector<std::pair<Box3d, double>> finer;
    for (std::size_t i = 0; i < subjects_.size(); ++i) {
      if (quality_.receives(subjects_[i]) && spacing_.levels[i] < spacing_.levels[index])
        finer.emplace_back(bulk_in_world(subjects_[i]), spacing_.metres(spacing_.levels[i]));
    }
    return {spacing_.metres(spacing_.levels[index]) * share, [finer, share](const Vec3d& centre_m, double radius_m) {
              double least_m = kInfinity;
              for (const auto& [box_m, spacing_m] : finer) {
                const double gap_m = length(max(max(box_m.low - centre_m, centre_m - box_m.high), Vec3d{})) - radius_m;
                least_m = min(least_m, max(2 * spacing_m, gap_m / kGrading));
              }
              return least_m * share;
            }};
  }

  void add_scan(std::size_t index) {
    const Subject& subject = subjects_[index];
    const bool takes = quality_.receives(subject);
    const Piece model{
        .level = static_cast<std::uint8_t>(spacing_.levels[index]),
        .flags = static_cast<std::uint8_t>((subject.casts ? is_disc : is_ghost) | (takes ? receives : 0))};
    geometry_.is_exact = geometry_.is_exact && !subject.casts;
    for_each_cluster(subject.instance, tolerance_for(index, takes ? 0.45 : 0.7),
                     [&](const Cluster& cluster, const Word* words) {
                       const std::size_t first = out_.pieces.size();
                       add_scan_pieces(subject, view_, spacing_.origin_m, cluster, words, model, out_.pieces);
                       for (std::size_t i = first; takes && i < out_.pieces.size(); i += 16)
                         attract({out_.pieces[i].position_m, out_.pieces[i].position_m}, model.level);
                     });
  }

  /// Its triangles, whole or nearly so, if there is room for them; and else points on it, which become discs.
  void add_mesh(std::size_t index, std::uint64_t room) {
    const Subject& subject = subjects_[index];
    const double spacing_m = spacing_.metres(spacing_.levels[index]);
    std::uint64_t count = subject.info().count;
    double error_m = 0;
    if (count > room) {
      count = 0, error_m = spacing_m / 8;
      for_each_cluster(subject.instance, {error_m},
                       [&](const Cluster& cluster, const Word*) { count += cluster.count; });
      geometry_.is_exact = geometry_.is_exact && !subject.casts;
    }
    const bool traced = count <= room;
    const int table = table_of(subject);
    double area_m2 = 0;
    for_each_cluster(
        subject.instance, {traced ? error_m : spacing_m / 4}, [&](const Cluster& cluster, const Word* words) {
          const MaterialRecord& material = material_at(out_.tables[table].words, cluster.material);
          const bool is_lit = subject.is_lit() && material.unlit == 0,
                     is_glass = material.alpha_mode == AlphaMode::blend && subject.seen;
          Triangle model{
              .coat = {
                  .table = table, .material = cluster.material, .attributes = cluster.attributes, .is_lit = is_lit}};
          model.shape.flags = (subject.casts ? Shape::casts : 0) | (subject.seen ? Shape::seen : 0) |
                              (material.alpha_mode != AlphaMode::opaque ? Shape::see_through : 0) |
                              (is_glass ? Shape::glass : 0) | (material.double_sided == 0 ? Shape::one_sided : 0);
          geometry_.has_glass = geometry_.has_glass || is_glass;
          geometry_.has_all_glass = geometry_.has_all_glass && (traced || !is_glass);
          geometry_.has_smooth =
              geometry_.has_smooth ||
              (is_lit && (material.roughness < kMatteRoughness || material.metallic_roughness_texture.present()));
          const auto flags = static_cast<std::uint8_t>((!subject.casts ? is_ghost
                                                        : traced       ? is_traced
                                                                       : is_disc) |
                                                       (is_lit || quality_.all_receive ? receives : 0));
          for_each_triangle(subject, spacing_.origin_m, cluster, words, model, [&](const Triangle& triangle) {
            traced ? add_shape(triangle, material, spacing_.levels[index], flags)
                   : add_samples(triangle, spacing_.levels[index], flags, area_m2);
          });
        });
  }

  int table_of(const Subject& subject) {
    const std::shared_ptr<const Page>& table = subject.instance.asset->materials();
    const auto [entry, added] = table_numbers_.try_emplace(table.get(), static_cast<int>(out_.tables.size()));
    if (added) geometry_.tables.push_back(table), out_.tables.push_back({table->data()});
    return entry->second;
  }

  void add_shape(const Triangle& triangle, const MaterialRecord& material, int level, std::uint8_t flags) {
    const int index = static_cast<int>(geometry_.shapes.size());
    Shape& shape = geometry_.shapes.emplace_back(triangle.shape);
    geometry_.coats.push_back(triangle.coat);
    Box<float> box_m;
    for (const Vec3f& corner_m : triangle.corners_m) box_m.extend(corner_m);
    out_.shape_boxes_m.push_back(box_m);
    if (triangle.coat.is_lit && material.emission != Vec3f{} && (shape.flags & Shape::casts) != 0) {
      shape.emission = pack_radiance(mean_emission(triangle));
      if (shape.emission != 0) out_.emissive.emplace_back(index, triangle.corners_m);
    }

    if (shape.area_m2 > spacing_.most_area_m2)
      level = min(level + static_cast<int>(std::lround(std::log2(shape.area_m2 / spacing_.most_area_m2) / 2)),
                  spacing_.depth - 1);
    if ((flags & receives) != 0) attract(box_m, level);
    const auto& [a, b, c] = triangle.corners_m;
    const Patch patch{{3, {a, b, c}}, index, static_cast<std::uint8_t>(level), flags};
    if (max_component(box_m.size()) > 0.7 * spacing_.metres(level)) return out_.patches.push_back(patch);
    if (const Piece piece = piece_of(patch, shapes_of(geometry_, out_)); piece.area_m2 > 0)
      out_.pieces.push_back(piece);
  }

  Vec3f mean_emission(const Triangle& triangle) const {
    Vec3f sum;
    for (const Vec2f weights :
         {Vec2f{1.0F / 3, 1.0F / 3}, {1.0F / 6, 1.0F / 6}, {2.0F / 3, 1.0F / 6}, {1.0F / 6, 2.0F / 3}}) {
      sum = sum + shapes_of(geometry_, out_)
                      .surface(triangle.coat, {}, weights, sqrt(triangle.shape.area_m2) / 2)
                      .finish.emission;
    }
    return sum / 4;
  }

  /// One for each so much area, whatever the triangles' sizes. `area_m2` carries what is left over to the next.
  void add_samples(const Triangle& triangle, int level, std::uint8_t flags, double& area_m2) {
    const auto step_m = static_cast<float>(spacing_.metres(level) / 2.5);
    const auto& [a, b, c] = triangle.corners_m;
    area_m2 += triangle.shape.area_m2;
    const auto count = static_cast<std::int64_t>(area_m2 / square(step_m));
    area_m2 -= static_cast<double>(count) * square(step_m);
    for (std::int64_t i = 0; i < count; ++i) {
      const Vec2f weights = spread_weights((static_cast<double>(i) + 0.5) / static_cast<double>(count),
                                           static_cast<double>(i) * kGolden + 0.5);
      const Surface<float> surface = shapes_of(geometry_, out_).surface(triangle.coat, {}, weights, step_m);
      Piece piece{a + (b - a) * weights.x + (c - a) * weights.y, triangle.shape.normal, square(step_m), 1.2F * step_m};
      piece.level = level, piece.flags = flags;
      set_colors(piece, surface, true);
      if (surface.alpha >= 0.5F) out_.pieces.push_back(piece);
    }
  }

  std::span<const Subject> subjects_;
  const Quality& quality_;
  const Spacing& spacing_;
  View view_;
  Geometry& geometry_;
  Pieces out_;
  std::map<const Page*, int> table_numbers_;
  std::map<std::array<int, 4>, Box<float>> blocks_;
  std::pair<const std::array<int, 4>, Box<float>>* last_block_ = nullptr;
};

}  // namespace

Shapes shapes_of(const Geometry& geometry, const Pieces& pieces) {
  return {{},
          {geometry.shapes.data(), std::ssize(geometry.shapes)},
          {geometry.coats.data(), std::ssize(geometry.coats)},
          {pieces.tables.data(), std::ssize(pieces.tables)}};
}

Piece piece_of(const Patch& patch, const Shapes& shapes) {
  const Shape& shape = shapes.shapes[patch.shape];
  const auto& corners_m = patch.polygon.corners;
  Piece piece{.normal = shape.normal, .level = patch.level, .flags = patch.flags};
  Vec3f moment;
  for (int i = 1; i + 1 < patch.polygon.count; ++i) {
    const Vec3f b_m = corners_m[i] - corners_m[0], c_m = corners_m[i + 1] - corners_m[0];
    const float area_m2 = length(cross(b_m, c_m)) / 2;
    piece.area_m2 += area_m2, moment = fma(b_m + c_m, area_m2 / 3, moment);
  }
  if (!(piece.area_m2 > 0)) return {};
  piece.position_m = corners_m[0] + moment / piece.area_m2;
  for (int i = 0; i < patch.polygon.count; ++i)
    piece.radius_m = max(piece.radius_m, length(corners_m[i] - piece.position_m));
  const Coat& coat = shapes.coats[patch.shape];
  // A lit shape's emission is counted with the emitters.
  set_colors(piece,
             shapes.surface(coat, shape.normal, shape.weights(piece.position_m - shape.corner_m), sqrt(piece.area_m2)),
             !coat.is_lit);
  return piece;
}

Pieces take_apart(std::span<const Subject> subjects, const World& world, const Quality& quality, const Spacing& spacing,
                  Geometry& geometry) {
  return Taker(subjects, world, quality, spacing, geometry).run();
}

}  // namespace scanlight::bleed
