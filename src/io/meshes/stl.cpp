#include "io/meshes/stl.h"

#include <algorithm>
#include <cstring>

#include "io/meshes/model_tools.h"
#include "io/meshes/statement_reader.h"

namespace scanlight::io {
namespace {

constexpr std::uint64_t kTitleBytes = 80, kHeaderBytes = 84, kFacetBytes = 50;

/// Welding compares bits, and adding zero turns -0 into +0.
template <class T>
std::array<T, 3> without_negative_zero(const std::array<T, 3>& p) {
  return {p[0] + T{0}, p[1] + T{0}, p[2] + T{0}};
}

template <class Corner>
void add_solid(Model& model, const std::string& name, const std::vector<Corner>& corners) {
  if (corners.empty()) return;
  model.nodes.push_back({.name = name, .meshes = {static_cast<int>(model.meshes.size())}});
  Mesh& mesh = model.meshes.emplace_back();
  for (const auto& [x, y, z] : weld(corners, mesh.triangles)) mesh.positions.push_back({x, y, z});
}

/// Many binary files start with "solid" too. Their facet count and facets always bring a zero byte or a size that fits.
bool is_binary(const InputFile& file) {
  if (file.size() < kHeaderBytes) return false;
  const Bytes start = file.read(0, min<std::uint64_t>(file.size(), 1024));
  std::uint32_t count = 0;
  std::memcpy(&count, &start[kTitleBytes], sizeof count);
  if (file.size() == kHeaderBytes + count * kFacetBytes) return true;
  const std::string_view text = as_text(start);
  return text.find('\0', kTitleBytes) != std::string_view::npos && to_lower(text).find("endloop") == std::string::npos;
}

Model read_binary(const InputFile& file, Sink& sink, std::vector<std::string>& notes) {
  std::uint32_t promised = 0;
  file.read(kTitleBytes, std::as_writable_bytes(std::span(&promised, 1)));
  const std::uint64_t body = file.size() - kHeaderBytes, found = body / kFacetBytes;
  if (promised > found) {
    fail_in(file.path(),
            "is cut short, or is not STL: its header promises {} triangles, but it holds {}. Copy or export it again.",
            promised, found);
  }
  // An exporter that streams may never go back to fill in the count.
  const std::uint64_t count = promised == 0 && body % kFacetBytes == 0 ? found : promised;
  if (count != promised) notes.push_back(fmt::format("The header counts no triangles, but {} follow it.", count));
  if (body > count * kFacetBytes) {
    notes.push_back(fmt::format("{} bytes after the last triangle were ignored.", body - count * kFacetBytes));
  }

  std::vector<Float3> corners(3 * count);
  for (std::uint64_t first = 0; first < count; first += kBatchPoints) {
    const std::uint64_t batch = min<std::uint64_t>(kBatchPoints, count - first);
    const Bytes facets = file.read(kHeaderBytes + first * kFacetBytes, batch * kFacetBytes);
    for (std::uint64_t i = 0; i < batch; ++i) {
      std::memcpy(&corners[3 * (first + i)], &facets[i * kFacetBytes + sizeof(Float3)], 3 * sizeof(Float3));
    }
    sink.progress(static_cast<double>(first + batch) / count);
  }
  std::ranges::transform(corners, corners.begin(), without_negative_zero<float>);
  Model model;
  add_solid(model, "", corners);
  return model;
}

Model read_ascii(const InputFile& file, Sink& sink, std::vector<std::string>& notes) {
  Model model;
  std::string name;
  std::vector<Double3> corners;
  std::vector<Double3> loop;
  PolygonSplitter splitter;
  StatementReader in(file);
  while (in.next()) {
    if (in.is("vertex")) {
      loop.push_back(without_negative_zero<double>({in.number(), in.number(), in.number()}));
    } else if (in.is("endloop")) {
      if (loop.size() < 3)
        in.lines().fail("a facet has {} vertices. Correct it or export the file again.", loop.size());
      for (const Triangle& t : splitter.split(loop))
        corners.insert(corners.end(), {loop[t[0]], loop[t[1]], loop[t[2]]});
      loop.clear();
      if (corners.size() % kBatchPoints == 0) sink.progress(in.lines().progress());
    } else if (in.is("facet") && !loop.empty()) {
      in.lines().fail("the facet before this one has no endloop. Correct it or export the file again.");
    } else if (in.is("solid") || in.is("endsolid")) {
      add_solid(model, name, std::exchange(corners, {}));
      name = in.rest();
    }
  }
  if (!corners.empty() || !loop.empty()) {
    in.lines().fail("the file is cut short: it ends without endsolid. Copy or export it again.");
  }
  in.finish(notes);
  return model;
}

}  // namespace

FileFacts read_stl(const InputFile& file, const ReadOptions& options, Sink& sink) {
  FileFacts facts = facts_with_unit(options);
  deliver((is_binary(file) ? read_binary : read_ascii)(file, sink, facts.notes), file, facts, sink);
  return facts;
}

}  // namespace scanlight::io
