#include "io/ply/ply.h"

#include <algorithm>

#include "io/ply/contents.h"
#include "io/points/deliver.h"

namespace scanlight::io {
namespace {

/// One of these names alone could be an attribute of plain points.
bool has_splat_properties(const ply::Element& vertices) {
  const auto present = [&](std::string_view name) { return vertices.scalar({name}) != nullptr; };
  return std::ranges::count_if(std::array{"f_dc_0", "scale_0", "rot_0"}, present) >= 2;
}

/// Point clouds often declare a face element with no faces.
const ply::Element* find_faces(const ply::Header& header) {
  for (const std::string_view name : {"face", "tristrips"}) {
    if (const ply::Element* faces = header.element(name); faces != nullptr && faces->count > 0) return faces;
  }
  return nullptr;
}

FileFacts read_contents(ply::Source& source, const ReadOptions& options, Sink& sink) {
  const ply::Element* vertices = source.header.element("vertex");
  if (vertices == nullptr) {
    fail_in(source.file.path(), "has no vertex element. Export it again as points, splats or a mesh.");
  }
  if (vertices->scalar({"packed_position"}) != nullptr) {
    return ply::read_compressed_splats(source, *vertices, options, sink);
  }
  if (has_splat_properties(*vertices)) {
    return ply::read_splats(source, *vertices, options, sink);
  }
  if (const ply::Element* faces = find_faces(source.header)) {
    return ply::read_mesh(source, *vertices, *faces, options, sink);
  }
  return ply::read_points(source, *vertices, options, sink);
}

}  // namespace

FileFacts read_ply(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_content(file);
  LineReader lines(file);
  ply::Source source{file, ply::parse_header(lines)};
  FileFacts facts = read_contents(source, options, sink);
  facts.notes.insert(facts.notes.end(), source.notes.begin(), source.notes.end());
  return facts;
}

}  // namespace scanlight::io
