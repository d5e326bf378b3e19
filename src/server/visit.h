#pragma once

#include <atomic>

#include "server/probes.h"

namespace scanlight::server {

/// One page's use of the scene: what it asks for, and which picture it needs next. Times are seconds.
///
/// A change gets quick pictures, until none lacks a page. After a moment of rest come finished ones.
class Visit {
 public:
  /// What there is to send after a turn.
  struct Result {
    std::vector<Message> messages;
    std::optional<Picture> picture;
    bool finished = false;
    Json remarks;  ///< For the picture's message.
  };

  /// A finished picture is given up once another thread sets `outdated`.
  Visit(Scene scene, double frame_rate, const std::atomic<bool>& outdated)
      : scene_(std::move(scene)), period_(1 / frame_rate), outdated_(outdated) {}

  void look(const View& view, double now);
  /// Answers the requests, and draws if a picture is due. Without a quality, the page has no room for one.
  Result take_turn(std::span<const Json> requests, const std::optional<Quality>& quality, double now);
  /// When to take a turn even if nothing is heard.
  double next_turn(double now) const;

 private:
  enum class Need { quick, finished, nothing };

  Message answer(const Json& request, double now);
  void draw(Quality quality, double now, Result& result);
  std::span<const Return> returns() const { return lidar_ ? lidar_->returns() : std::span<const Return>(); }
  void start_again(double now);

  Scene scene_;
  double period_;
  const std::atomic<bool>& outdated_;
  std::optional<View> view_;
  std::optional<PlacedLidar> lidar_;
  Need need_ = Need::nothing;
  double changed_at_ = 0, due_at_ = 0, described_at_ = -1;
  std::optional<double> first_drawn_at_;
  std::optional<std::uint64_t> drawn_revision_, described_revision_;
  std::optional<std::uint64_t> lit_revision_;  ///< The last for which any bounce light is known to be ready.
};

}  // namespace scanlight::server
