// Collapses never remove a whole piece, such as a screw. It may go if it is thin and the rest of its part covers it.

#include <algorithm>
#include <utility>

#include "meshops/reducer.h"

namespace scanlight::meshops {

void Reducer::drop_pieces(const Goal& goal) {
  constexpr double kMostWidths = 3;  // Of the limit, all the way round: a broad piece may show something of its own.
  std::vector<std::uint8_t> seen(surface_.faces.size()), visited(vertices_.size());
  std::vector<std::pair<double, Collapse>> pieces;
  for (Index start = 0; start < seen.size(); ++start) {
    if (topology_.is_gone(start) || std::exchange(seen[start], 1) != 0) continue;
    std::vector<Index> faces{start};
    Box3d box;
    double area_m2 = 0;
    bool locked = false;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      const Face& face = surface_.faces[faces[i]];
      area_m2 += length(area_normal(surface_.corners(face))) / 2;
      for (const Index vertex : face.vertices) {
        if (std::exchange(visited[vertex], 1) != 0) continue;
        box.extend(surface_.positions_m[vertex]);
        locked = locked || vertices_[vertex].locked;
        topology_.for_each_face(vertex, [&](Index other, int /*corner*/) {
          if (std::exchange(seen[other], 1) == 0) faces.push_back(other);
          return true;
        });
      }
    }
    if (locked || faces.size() > 256 || area_m2 > kMostWidths * goal.limit_m * length(box.size())) continue;
    Collapse& piece = pieces.emplace_back(area_m2, Collapse{}).second;
    for (const Index face : faces)
      piece.fan.push_back({.face = face, .part = surface_.faces[face].part, .removed = true, .changed = true});
  }
  if (pieces.empty()) return;
  std::ranges::stable_sort(pieces, {}, [](const auto& piece) { return piece.first; });

  std::vector<Face> present = surface_.faces;
  for (Index face = 0; face < present.size(); ++face)
    present[face].part = topology_.is_gone(face) ? kNone : present[face].part;
  TriangleTree tree(surface_.positions_m, present);
  Handover handover;
  for (const auto& [area_m2, piece] : pieces) {
    if (face_count_ <= goal.enough_faces) return;
    for (const FanFace& face : piece.fan) tree.set_part(face.face, kNone);
    const bool covered = original_->is_covered_without(piece, surface_, tree, goal.limit_m, handover) &&
                         original_->hand_over(piece, handover, ++stamp_);
    for (const FanFace& face : piece.fan) covered ? topology_.remove(face.face) : tree.set_part(face.face, face.part);
    face_count_ -= covered ? piece.fan.size() : 0;
  }
}

}  // namespace scanlight::meshops
