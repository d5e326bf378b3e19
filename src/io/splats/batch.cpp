#include "io/splats/batch.h"

#include "io/splats/transform.h"

namespace scanlight::io {

SplatDelivery::SplatDelivery(const ReadOptions& options, Sink& sink, std::uint64_t total)
    : sink_(sink), metres_per_unit_(options.metres_per_unit.value_or(1)), total_(total) {}

void SplatDelivery::add(Splats batch) {
  delivered_ += batch.positions.size();
  transform_splats(batch, {Mat3d{} * metres_per_unit_, {}});
  sink_.add(std::move(batch));
  sink_.progress(static_cast<double>(delivered_) / static_cast<double>(total_));
}

FileFacts SplatDelivery::facts(std::vector<std::string> notes) const {
  return {.kind = Kind::splats,
          .georeference = {.metres_per_unit = {metres_per_unit_, metres_per_unit_, metres_per_unit_}},
          .notes = std::move(notes)};
}

}  // namespace scanlight::io
