// What a page is shown, in host memory.
#pragma once

#include "io/image/encode.h"
#include "server/view.h"

namespace scanlight::server {

/// A lidar's return.
struct Return {
  Double3 position_m;  ///< In the world.
  float share = 0;     ///< From 0 at the lidar to 1 for the farthest.
};

class Picture {
 public:
  /// Renders it. `returns` are drawn over it where they are not hidden.
  Picture(const Scene& scene, const View& view, const std::optional<Quality>& quality, bool wait_for_pages,
          std::span<const Return> returns);

  const Frame& frame() const { return frame_; }
  /// That making it took.
  double seconds() const { return seconds_; }
  io::Pixels pixels() const;
  /// The figures, a small map of depths for the page's controls, and a JPEG.
  Message message(bool finished) const;

 private:
  void count_culled();
  void map_depths();
  void paint_depths();
  void paint_surfaces(Mode mode, const Pose& pose);
  void paint_returns(std::span<const Return> returns, const Pose& pose);

  Camera camera_;
  Frame frame_;
  Pictures depth_;
  std::vector<Rgb8> colors_;
  std::array<int, 2> map_size_{};
  std::vector<float> map_m_;       ///< The nearest depth in each block of pixels.
  Json remarks_ = Json::object();  ///< Those that only some modes have.
  double seconds_ = 0;
};

}  // namespace scanlight::server
