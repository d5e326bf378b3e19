#include "meshops/cover.h"

namespace scanlight::meshops {

Vec3d Piece::centre() const {
  Vec3d sum;
  for (int i = 0; i < count; ++i) sum = sum + (*this)[i];
  return sum * (1.0 / count);
}

Piece& Cover::push() {
  if (waiting_ == stack_.size()) stack_.push_back(std::make_unique<Piece>());
  stack_[waiting_]->count = 0;
  return *stack_[waiting_++];
}

void Cover::cut(const Vec3d& direction, const Vec3d& point, double offset) {
  const Piece& piece = *piece_;
  std::array<double, Piece::kMostCorners> beyond;
  int last = 0;
  for (int i = 0; i < piece.count; ++i) {
    beyond[i] = dot(direction, piece[i] - point) - offset;
    if (beyond[i] > beyond[last]) last = i;
  }
  // Only the one run of corners around the farthest is cut, so rounding cannot make either side gain more than one.
  const auto after = [&](int i) { return i + 1 == piece.count ? 0 : i + 1; };
  const auto before = [&](int i) { return (i == 0 ? piece.count : i) - 1; };
  const auto crossing = [&](int in, int out) {
    return fma(piece[out] - piece[in], clamp(beyond[in] / (beyond[in] - beyond[out]), 0, 1), piece[in]);
  };
  int first = last, run = 1;
  for (; run < piece.count && beyond[after(last)] > 0; ++run) last = after(last);
  for (; run < piece.count && beyond[before(first)] > 0; ++run) first = before(first);
  Piece& offcut = push();
  for (int i = first; offcut.count < run; i = after(i)) offcut.add(piece[i]);
  kept_->count = 0;
  if (run < piece.count) {
    const Vec3d leaving = crossing(after(last), last), entering = crossing(before(first), first);
    offcut.add(leaving), offcut.add(entering);
    for (int i = after(last); i != first; i = after(i)) kept_->add(piece[i]);
    kept_->add(entering), kept_->add(leaving);
  }
  piece_.swap(kept_);
}

Cover::Trimmed Cover::trim(const Triangle& triangle, const Vec3d& centre, double near_m, double accept_m) {
  constexpr int kMostCuts = 12;
  Trimmed result;
  unsigned edges_used = triangle.has_plane() ? 0 : 7;
  for (int cuts = 0;; ++cuts) {
    const Piece& piece = *piece_;
    const auto [corner, far_squared] = SL_VECTOR_ENTRY(target_, find_farthest)(piece, triangle);
    if (far_squared <= square(accept_m)) {
      result.distance_m = sqrt(far_squared);
      return result;
    }
    if (piece.count == Piece::kMostCorners || cuts == kMostCuts) {  // Both halves start again.
      for (const int first : {0, piece.count / 2}) {
        Piece& half = push();
        const int last = first == 0 ? piece.count / 2 : piece.count;
        for (int i = first; i <= last; ++i) half.add(piece[i % piece.count]);
      }
      return result;
    }

    // Cuts along the triangle's edges come first, since they leave few pieces however large it is.
    const Vec3d farthest = piece[corner];
    const double slack_m = 0.6 * sqrt(square(accept_m) - square(near_m));
    int edge = 0;
    for (; edge < 3; ++edge) {
      const Vec3d& outward = triangle.outward(edge);
      const double beyond = dot(outward, farthest - triangle.corner(edge));
      if ((edges_used >> edge & 1) != 0 || beyond <= 0) continue;
      const double reach = max(dot(outward, centre - triangle.corner(edge)), 0.0) + slack_m * length(outward);
      if (beyond <= reach) continue;
      edges_used |= 1 << edge;
      cut(outward, triangle.corner(edge), reach);
      break;
    }
    if (edge < 3) continue;
    const Vec3d offset = triangle.offset(farthest);
    if (!result.has_suspect && abs(dot(offset, triangle.normal())) > 0.9 * accept_m * length(triangle.normal()))
      result.has_suspect = true, result.suspect = farthest;
    cut(offset / sqrt(far_squared), farthest - offset, (near_m + accept_m) / 2);
  }
}

}  // namespace scanlight::meshops
