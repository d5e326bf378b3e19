#include "io/splats/batch.h"

#include <fmt/format.h>

#include "io/splats/transform.h"

namespace scanlight::io {

std::string note_on_sh_degree(int stored_degree) {
  return fmt::format("SH of degree {} was cut to degree {}.", stored_degree, kMaxShDegree);
}

SplatDelivery::SplatDelivery(const ReadOptions& options, Sink& sink, std::uint64_t total)
    : sink_(sink), metres_per_unit_(options.metres_per_unit.value_or(1)), total_(total) {}

void SplatDelivery::add(Splats batch) {
  delivered_ += batch.positions.size();
  transform_splats(batch, {Mat3d{} * metres_per_unit_, {}});
  sink_.add(std::move(batch));
  sink_.progress(static_cast<double>(delivered_) / static_cast<double>(total_));
}

FileFacts SplatDelivery::facts(std::vector<std::string> notes) const {
  if (delivered_ == 0) notes.emplace_back("The file is empty: it holds no splats.");
  return {.kind = Kind::splats,
          .georeference = {.metres_per_unit = {metres_per_unit_, metres_per_unit_, metres_per_unit_}},
          .notes = std::move(notes)};
}

}  // namespace scanlight::io
