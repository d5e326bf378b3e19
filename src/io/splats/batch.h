// Making and delivering batches of splats.
#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "io/common/reader.h"
#include "math/sh.h"

namespace scanlight::io {

/// Four megabytes at the highest degree.
inline constexpr std::size_t kSplatsPerBatch = 16384;

/// One splat within a batch.
struct SplatRef {
  Double3& position;
  Float3& scale;
  Float4& rotation;
  float& opacity;
  std::span<Float3> sh;
};

/// Calls `visit(index, SplatRef)` for every splat, in parallel.
template <class Visit>
void for_each_splat(Splats& splats, const Visit& visit) {
  const std::size_t sh_count = sh_coefficient_count(splats.sh_degree);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, splats.positions.size(), 1024), [&](const auto& range) {
    for (std::size_t i = range.begin(); i != range.end(); ++i) {
      visit(i, SplatRef{splats.positions[i], splats.scales[i], splats.rotations[i], splats.opacities[i],
                        std::span(splats.sh).subspan(i * sh_count, sh_count)});
    }
  });
}

/// What all the splats of a file share.
struct SplatStyle {
  int sh_degree = 0;
  bool antialiased = false;
};

/// A batch that `decode(index, SplatRef)` fills in parallel. Whatever it leaves alone is zero.
template <class Decode>
Splats make_splats(std::size_t count, SplatStyle style, const Decode& decode) {
  Splats splats{std::vector<Double3>(count),
                std::vector<Float3>(count),
                std::vector<Float4>(count),
                std::vector<float>(count),
                std::vector<Float3>(count * sh_coefficient_count(style.sh_degree)),
                style.sh_degree,
                style.antialiased};
  for_each_splat(splats, decode);
  return splats;
}

/// Calls `visit(first, count)` for each batch of `total` splats, in order.
template <class Visit>
void for_each_batch(std::uint64_t total, const Visit& visit) {
  for (std::uint64_t first = 0; first < total; first += kSplatsPerBatch) {
    visit(first, std::min<std::uint64_t>(kSplatsPerBatch, total - first));
  }
}

/// For a file with more bands than are kept.
std::string note_on_sh_degree(int stored_degree);

/// Hands the batches of one file to a sink, in metres, and reports progress.
class SplatDelivery {
 public:
  SplatDelivery(const ReadOptions& options, Sink& sink, std::uint64_t total);

  void add(Splats batch);
  FileFacts facts(std::vector<std::string> notes = {}) const;

 private:
  Sink& sink_;
  double metres_per_unit_;
  std::uint64_t total_;
  std::uint64_t delivered_ = 0;
};

}  // namespace scanlight::io
