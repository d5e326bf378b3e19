#include "server/pacer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace scanlight::server {
namespace {

constexpr double kLeastEffort = 0.01;

}  // namespace

Quality Pacer::quality_for(const std::array<int, 2>& size) {
  constexpr double kFirstPixels = 400e3;
  const double pixels = static_cast<double>(size[0]) * size[1];
  effort_ = std::clamp(effort_ * (pixels_ > 0 ? pixels_ : kFirstPixels) / pixels, kLeastEffort, 1.0);
  pixels_ = pixels;
  // Few sizes, so that the renderer can reuse its memory.
  constexpr double kSizes = 40;
  return {std::round(std::pow(effort_, 0.35) * kSizes) / kSizes, std::pow(effort_, -0.3)};
}

void Pacer::drew(double took, bool complete) {
  // The rest of a period is for the browser, which may share the cores, and for frames that take longer than the last.
  constexpr double kShareOfPeriod = 0.7;
  const double room = kShareOfPeriod * period_ / std::max(took, backlog_ / 2), before = std::exchange(last_room_, room);
  // Each change of size makes edges shimmer, so a near miss is left alone, and so is one frame out of line.
  if (const double most = std::max(room, before); most < 0.95)
    effort_ *= std::max(most, 0.5), last_room_ = room / std::max(most, 0.5);
  if (std::min(room, before) > 1.15 && complete) effort_ *= 1.1;
  effort_ = std::clamp(effort_, kLeastEffort, 1.0);
}

bool Pacer::may_send() const {
  // Enough to fill a long line; more would only queue, and be stale when shown.
  return std::ssize(under_way_) < 2 + std::clamp(static_cast<int>(round_trip_ / period_), 0, 6);
}

void Pacer::sent(double now, bool paced) { under_way_.push_back({now, paced}); }

void Pacer::shown(double now) {
  if (under_way_.empty()) return;
  const Sent frame = under_way_.front();
  under_way_.pop_front();
  const double took = now - frame.time;
  round_trip_ = round_trip_ < 0 ? took : std::min(round_trip_ * 1.002, took);
  // A page that was hidden for a while says nothing of the line.
  if (frame.paced) backlog_ += (std::min(took - round_trip_, 8 * period_) - backlog_) / 3;
}

}  // namespace scanlight::server
