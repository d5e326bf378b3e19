// Proves that every point of a triangle lies near some set of triangles.
//
// The distance to one triangle is convex, so a convex piece whose corners are near it is near it all over. What sticks
// out is cut off, and finds a triangle of its own.
#pragma once

#include <memory>

#include "base/vector_target.h"
#include "meshops/triangle.h"

namespace scanlight::meshops {

struct Tolerance {
  double accept_m;  ///< A piece this near is done. It rises with the distances that are met.
  double limit_m;   ///< The most that accept_m may become.
  double margin =
      1.03;  ///< The least ratio of accept_m to any distance met, which keeps pieces from shrinking to dust.

  bool admit(double distance_m) {
    accept_m = max(accept_m, distance_m * margin);
    return accept_m <= limit_m;
  }
};

/// A triangle that pieces may be near; `triangle` is null for none.
struct Target {
  Index id = kNone;
  const Triangle* triangle = nullptr;
};

/// A convex polygon. Its arrays are whole vectors long.
struct Piece {
  static constexpr int kMostCorners = 12;
  std::array<double, 16> x, y, z;
  int count = 0;

  Vec3d operator[](int i) const { return {x[i], y[i], z[i]}; }
  void add(const Vec3d& corner) { x[count] = corner.x, y[count] = corner.y, z[count++] = corner.z; }
  Vec3d centre() const;
};

struct Farthest {
  int corner = 0;
  double distance_m2 = 0;
};

}  // namespace scanlight::meshops

namespace scanlight {

SL_DECLARE_VECTOR_ENTRY(meshops::Farthest find_farthest(const meshops::Piece& piece, const meshops::Triangle& triangle))

namespace meshops {

/// Holds the memory of one thread's proofs.
class Cover {
 public:
  /// find(point) gives the Target nearest to a point, valid until its next call. take(id, distance) is told of each
  /// piece that is done. False if some point may be beyond the limit, or if `most_pieces` were not enough.
  template <class Find, class Take>
  bool operator()(const Corners& corners, Tolerance& tolerance, std::size_t most_pieces, Find&& find,
                  const Take& take) {
    waiting_ = 0;
    Piece& whole = push();
    for (const Vec3d& corner : corners) whole.add(corner);
    for (; waiting_ > 0; --most_pieces) {
      piece_.swap(stack_[--waiting_]);
      const Vec3d centre = piece_->centre();
      const Target target = most_pieces > 0 ? find(centre) : Target{};
      if (target.triangle == nullptr) return false;
      const double near_m = sqrt(target.triangle->distance_squared(centre));
      if (!tolerance.admit(near_m)) return false;
      const Trimmed trimmed = trim(*target.triangle, centre, near_m, tolerance.accept_m);
      take(target.id, trimmed.distance_m);
      // A corner that was cut off for its height most likely is too far from everything, or is a new maximum.
      if (!trimmed.has_suspect) continue;
      const Target other = find(trimmed.suspect);
      if (other.triangle == nullptr || !tolerance.admit(sqrt(other.triangle->distance_squared(trimmed.suspect))))
        return false;
    }
    return true;
  }

  /// Whether one triangle, which may be null, is enough.
  bool is_within(const Corners& corners, const Triangle* triangle, double limit_m) {
    piece_->count = 0;
    for (const Vec3d& corner : corners) piece_->add(corner);
    return triangle != nullptr &&
           SL_VECTOR_ENTRY(target_, find_farthest)(*piece_, *triangle).distance_m2 <= square(limit_m);
  }

 private:
  struct Trimmed {
    double distance_m = 0;
    bool has_suspect = false;
    Vec3d suspect;
  };

  Piece& push();
  /// Cuts piece_ down until it is within `accept_m` of the triangle, as `centre` is. The offcuts wait on the stack.
  Trimmed trim(const Triangle& triangle, const Vec3d& centre, double near_m, double accept_m);
  /// Cuts off where dot(direction, x - point) is over `offset`.
  void cut(const Vec3d& direction, const Vec3d& point, double offset);

  VectorTarget target_ = usable_vector_targets().front();
  std::vector<std::unique_ptr<Piece>> stack_;  ///< Pieces are swapped, never copied.
  std::size_t waiting_ = 0;
  std::unique_ptr<Piece> piece_ = std::make_unique<Piece>(), kept_ = std::make_unique<Piece>();
};

}  // namespace meshops
}  // namespace scanlight
