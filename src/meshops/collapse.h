// One edge collapse: the faces that it touches, and the checks that need nothing else.
#pragma once

#include "meshops/cover.h"
#include "meshops/triangle_tree.h"

namespace scanlight::meshops {

/// A face at either end of the edge. Its corners are turned so that the first, the apex, is that end.
struct FanFace {
  Index face = 0, part = 0;
  int apex = 0;  ///< Which of the face's own corners that is.
  Index second = 0, third = 0;
  bool at_from = false;  ///< Faces on the edge count as those of `from`.
  bool removed = false, changed = false;
  Corners before;
  Vec3d normal;           ///< The area_normal() before.
  float error_m = 0;      ///< After the collapse.
  Attributes attributes;  ///< Of the apex, after the collapse.
};

struct Collapse {
  Index from = 0, to = 0;
  Vec3d position_m;    ///< Of `to` afterwards.
  bool moves = false;  ///< Whether that is a new place.
  bool inner = false;  ///< No vertex that moves lies on a border.
  Vec3d facing;        ///< The sum of the normals of the faces that change.
  std::vector<FanFace> fan;
  float drift_m = 0;

  Corners after(const FanFace& face) const { return {position_m, face.before[1], face.before[2]}; }
  void place(const Vec3d& at_m, bool is_new);
};

/// The triangles of a fan before or after its collapse, numbered by their places in it.
class FanTriangles {
 public:
  enum class Moment { before, after };
  /// They are prepared as they are asked for, from a collapse that must not change meanwhile.
  void set(const Collapse& collapse, Moment moment);

  const Triangle& operator[](Index slot);
  Found search(const Vec3d& point_m, Index part);
  Target nearest(const Vec3d& point_m, Index part) {
    const Index slot = search(point_m, part).face;
    return {slot, slot == kNone ? nullptr : &(*this)[slot]};
  }

 private:
  Corners corners(const FanFace& face) const { return moment_ == Moment::after ? collapse_->after(face) : face.before; }

  const Collapse* collapse_ = nullptr;
  Moment moment_ = Moment::before;
  std::vector<Triangle> triangles_;
  std::vector<std::uint8_t> prepared_;
  std::vector<TreeData::Leaf> leaves_;
  std::size_t leaf_count_ = 0;
  VectorTarget target_ = usable_vector_targets().front();
};

/// A thread's memory. `before` and `after` are set to the collapse that is being checked.
struct Workspace {
  Cover cover;
  FanTriangles before, after;
  std::vector<Triangle> others;
  std::vector<Index> indices;
};

/// Whether it neither pinches the surface, closes a hole nor doubles a face (the link condition of Dey et al. 1999).
bool keeps_topology(const Collapse& collapse);

/// Whether no face turns over or becomes a needle.
bool keeps_facing(const Collapse& collapse);

/// Sets the attributes and the drift after the collapse. False if the drift would be over the limit.
bool carry_attributes(const Surface& surface, Collapse& collapse, double limit_m, double normal_weight,
                      Workspace& workspace);

/// Sets the errors after the collapse, by adding how far it moves the surface to those before. False if one would be
/// over the limit.
bool add_up_errors(const Surface& surface, Collapse& collapse, double limit_m, Workspace& workspace);

}  // namespace scanlight::meshops
