// Where the frames of a simulation go.
#pragma once

#include "api/rig.h"
#include "api/scene_state.h"
#include "io/sensors/sweep_files.h"

namespace scanlight {

/// One frame of one sensor.
struct Moment {
  std::int64_t since_start_ns = 0;
  int sensor = 0, number = 0;
  bool first_at_its_time = true;  ///< In its shard.
};

/// A whole run, whichever shard of it is being done.
struct RunPlan {
  std::vector<Sensor> sensors;  ///< Each lidar has its sensor's rate.
  Trajectory trajectory;
  std::vector<int> frame_counts;

  double time_s(int sensor, int number) const {
    return trajectory.state().start_s() + number / rate_of(sensors[sensor]);
  }
};

/// In host memory. A sweep has only its lists.
struct Capture {
  Moment moment;
  Frame frame;
  Sweep sweep;
};

class Recorder {
 public:
  virtual ~Recorder() = default;
  /// Whether an earlier run left this frame.
  virtual bool holds(const Moment& moment) const = 0;
  /// Several threads may call it at once. It returns what is left to do, which is done in order.
  virtual std::function<void()> encode(const Capture& capture) = 0;
  /// Returns the bytes written.
  virtual std::uint64_t finish() = 0;
};

std::unique_ptr<Recorder> record_to_bag(const std::filesystem::path& path, const RunPlan& plan, const Moment& first,
                                        Compression compression);
std::unique_ptr<Recorder> record_to_folder(const std::filesystem::path& path, const RunPlan& plan, const Scene& scene);

/// Of one sweep of a batch in host memory.
io::ReturnColumns returns_of(const Sweep& sweep, int index);

}  // namespace scanlight
