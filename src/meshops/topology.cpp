#include "meshops/topology.h"

#include <algorithm>
#include <utility>

namespace scanlight::meshops {
namespace {

bool is_line(const Face& face) {
  const auto [a, b, c] = face.vertices;
  return a == b || b == c || c == a;
}

bool are_continuous(const Attributes& a, const Attributes& b) { return a.uv == b.uv && a.color == b.color; }

}  // namespace

Topology::Topology(const Surface& surface)
    : first_(surface.positions_m.size(), kNone), next_(3 * surface.faces.size()), gone_(surface.faces.size()) {
  for (Index at = 0; at < next_.size(); ++at)
    next_[at] = std::exchange(first_[surface.faces[at / 3].vertices[at % 3]], at);
}

bool Topology::gather(const Surface& surface, Collapse& collapse, std::size_t most) const {
  collapse.fan.clear();
  for (const Index vertex : {collapse.from, collapse.to}) {
    for_each_face(vertex, [&](Index index, int apex) {
      const Face& face = surface.faces[index];
      const Index second = face.vertices[(apex + 1) % 3], third = face.vertices[(apex + 2) % 3];
      if (second == collapse.from || third == collapse.from) return true;
      FanFace& entry = collapse.fan.emplace_back();
      entry.face = index, entry.part = face.part, entry.apex = apex, entry.second = second, entry.third = third;
      entry.at_from = vertex == collapse.from, entry.removed = second == collapse.to || third == collapse.to;
      entry.before = {surface.positions_m[vertex], surface.positions_m[second], surface.positions_m[third]};
      entry.normal = area_normal(entry.before);
      return collapse.fan.size() <= most;
    });
  }
  return collapse.fan.size() <= most;
}

void Topology::apply(Surface& surface, const Collapse& collapse) {
  first_[collapse.from] = first_[collapse.to] = kNone;
  surface.positions_m[collapse.to] = collapse.position_m;
  for (const FanFace& entry : collapse.fan) {
    gone_[entry.face] = entry.removed ? 1 : 0;
    if (entry.removed) continue;
    Face& face = surface.faces[entry.face];
    face.vertices[entry.apex] = collapse.to;
    face.error_m = entry.error_m;
    next_[3 * entry.face + entry.apex] = std::exchange(first_[collapse.to], 3 * entry.face + entry.apex);
    if (!entry.changed || surface.attributes.empty()) continue;
    face.drift_m = collapse.drift_m;
    surface.attributes[entry.face][entry.apex] = entry.attributes;
  }
}

Topology::Edges Topology::survey(const Surface& surface, Index vertex, Quadric& quadric) const {
  struct Spoke {
    Index end, face;
    int here, there;
  };
  thread_local std::vector<Spoke> spokes;
  spokes.clear();
  const Vec3d& position_m = surface.positions_m[vertex];
  for_each_face(vertex, [&](Index face, int corner) {
    for (const int there : {(corner + 1) % 3, (corner + 2) % 3})
      spokes.push_back({surface.faces[face].vertices[there], face, corner, there});
    const Vec3d normal = area_normal(surface.corners(surface.faces[face]));
    if (const double area = length(normal); area > 0) quadric.add_plane(normal * (1 / area), position_m, area);
    return true;
  });
  std::ranges::sort(spokes, {}, &Spoke::end);

  Edges edges;
  for (std::size_t first = 0, end = 0; first < spokes.size(); first = end) {
    while (end < spokes.size() && spokes[end].end == spokes[first].end) ++end;
    const Spoke &a = spokes[first], &b = spokes[end - 1];
    const bool border = end - first != 2 || surface.faces[a.face].part != surface.faces[b.face].part;
    const auto& all = surface.attributes;
    const bool seam = !all.empty() && !(are_continuous(all[a.face][a.here], all[b.face][b.here]) &&
                                        are_continuous(all[a.face][a.there], all[b.face][b.there]));
    edges = {edges.open || end - first == 1, edges.border || border};
    if (!border && !seam) continue;
    const Vec3d along = surface.positions_m[a.end] - position_m;
    const Vec3d across = cross(along, area_normal(surface.corners(surface.faces[a.face])));
    quadric.add_plane(normalize(across), position_m, 2 * length_squared(along));
  }
  return edges;
}

Surface take_out_lines(Surface& surface) {
  Surface lines, needed;
  const auto copy = [](const Surface& from, std::size_t face, Surface& to) {
    to.faces.push_back(from.faces[face]);
    if (!from.attributes.empty()) to.attributes.push_back(from.attributes[face]);
  };
  std::size_t kept = 0;
  for (std::size_t i = 0; i < surface.faces.size(); ++i) {
    if (is_line(surface.faces[i])) {
      copy(surface, i, lines);
    } else {
      if (!surface.attributes.empty()) surface.attributes[kept] = surface.attributes[i];
      surface.faces[kept++] = surface.faces[i];
    }
  }
  if (lines.faces.empty()) return {};
  surface.faces.resize(kept);
  surface.attributes.resize(min(kept, surface.attributes.size()));

  const Topology topology(surface);
  for (std::size_t i = 0; i < lines.faces.size(); ++i) {
    const Face& line = lines.faces[i];
    const auto [start, end] = std::ranges::minmax(line.vertices);
    bool is_edge = false;
    topology.for_each_face(start, [&](Index face, int /*corner*/) {
      is_edge = surface.faces[face].part == line.part && std::ranges::count(surface.faces[face].vertices, end) > 0;
      return !is_edge;
    });
    if (is_edge) continue;
    copy(lines, i, needed);
    for (Index& vertex : needed.faces.back().vertices) {
      needed.positions_m.push_back(surface.positions_m[vertex]);
      vertex = needed.positions_m.size() - 1;
    }
  }
  return needed;
}

}  // namespace scanlight::meshops
