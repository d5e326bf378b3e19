#pragma once

#include "io/common/reader.h"

namespace scanlight::test {

/// Everything that a reader delivered, with its batches joined.
struct Collector final : io::Sink {
  io::FileFacts facts;
  Points points;
  Splats splats;
  io::Model model;

  template <class T>
  static void append(std::vector<T>& all, const std::vector<T>& more) {
    all.insert(all.end(), more.begin(), more.end());
  }
  void add(Points batch) override {
    append(points.positions, batch.positions);
    append(points.colors, batch.colors);
    append(points.intensities, batch.intensities);
    append(points.classes, batch.classes);
    append(points.normals, batch.normals);
  }
  void add(Splats batch) override {
    append(splats.positions, batch.positions);
    append(splats.scales, batch.scales);
    append(splats.rotations, batch.rotations);
    append(splats.opacities, batch.opacities);
    append(splats.sh, batch.sh);
    splats.sh_degree = batch.sh_degree;
    splats.antialiased = batch.antialiased;
  }
  void add(io::Model read) override { model = std::move(read); }
};

template <class Reader>
Collector collect(Reader reader, const std::filesystem::path& path, const io::ReadOptions& options = {}) {
  Collector collector;
  collector.facts = reader(InputFile(path), options, collector);
  return collector;
}

}  // namespace scanlight::test
