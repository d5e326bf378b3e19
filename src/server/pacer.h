#pragma once

#include <array>
#include <deque>

namespace scanlight::server {

/// How much of a full picture to draw.
struct Quality {
  double scale = 1;         ///< Of its sides.
  double error_factor = 1;  ///< Of the pixel error, which counts the smaller picture's pixels.
  bool bounces = true;
};

/// Chooses the quality at which one client's frames keep up with a frame rate, through the renderer and through its
/// connection, and holds frames back while earlier ones have not been shown. Times are seconds.
class Pacer {
 public:
  explicit Pacer(double frame_rate) : period_(1 / frame_rate) {}

  Quality quality_for(const std::array<int, 2>& size);
  /// The time that a frame of that quality took. One that lacked pages was quicker than the next will be.
  void drew(double took, bool complete);

  bool may_send() const;
  void sent(double now, bool paced);
  void shown(double now);

 private:
  struct Sent {
    double time;
    bool paced;
  };

  double period_;
  double pixels_ = 0;     ///< Of a full picture.
  double effort_ = 1;     ///< About the share of a full picture's time.
  double last_room_ = 1;  ///< How many times the frame before would have fitted.
  std::deque<Sent> under_way_;
  double round_trip_ = -1;  ///< The least lately; negative before any.
  double backlog_ = 0;      ///< What frames take beyond that, smoothed.
};

}  // namespace scanlight::server
