// What a back end does for lidars and real lenses, besides drawing.
#pragma once

#include "light/resample.h"
#include "stream/residency.h"
#include "trace/detect.h"
#include "trace/ray_plan.h"

namespace scanlight {

struct ScanRequest {
  std::span<const RayObject> objects;
  std::span<const Launch> launches;
  RayTable rays;
  double duration_s = 0, range_error_m = 0;
  float near_m = 0;
  float spread = 0;  ///< As in RayPass; 0 for one ray a beam.
  Detector detector;
  RangeImages images;  ///< Without `taken`.
  ReturnLists lists;   ///< Null if they are not wanted, and else as long as the images.
};

struct ScanResult {
  std::vector<std::uint32_t> starts;  ///< Of the lists.
  int passes = 0;
  std::uint64_t pages_read = 0, resident_bytes = 0;
};

class Sensors {
 public:
  virtual ~Sensors() = default;
  /// Returns once the outputs are complete.
  virtual ScanResult scan(const ScanRequest& request) = 0;

  /// A copy in the executor's memory.
  virtual std::shared_ptr<const float> keep(std::vector<float> values) = 0;
  /// Memory that holds until the next call.
  virtual std::byte* scratch(std::size_t bytes) = 0;

  /// These are complete after finish().
  virtual void resample(const Resample& kernel, int views) = 0;
  virtual void measure_range(const MeasureRange& kernel, int views) = 0;
  virtual void finish() = 0;
};

/// Each back end compiles this in a file of its own, from pipeline/sensor_stages.h.
template <class Exec>
std::unique_ptr<Sensors> make_sensors(Exec& exec, Residency& residency);

}  // namespace scanlight
