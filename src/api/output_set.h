// Where the outputs of one call go: to the renderer's memory, or to the caller's.
#pragma once

#include "api/scene_state.h"

namespace scanlight {

/// The scene must be locked while it is in use.
class OutputSet {
 public:
  OutputSet(std::shared_ptr<Scene::State> scene, std::span<const Destination> into);

  /// Gives pictures of this shape a place on the scene's device, and returns it.
  template <class T>
  T* place(Pictures& pictures) {
    return static_cast<T*>(place_untyped(pictures));
  }
  /// Makes pictures of memory that is on the scene's device already.
  void adopt(Pictures& pictures, std::shared_ptr<void> memory) const;
  /// Throws UsageError if the caller gave memory for an output that has not been placed.
  void check_all_placed() const;
  /// Once the work is complete: copies to those of the caller's destinations that a GPU could not write to.
  void deliver();

 private:
  void* place_untyped(Pictures& pictures);

  std::shared_ptr<Scene::State> scene_;
  std::vector<Destination> unplaced_;
  std::vector<std::pair<Pictures*, void*>> to_copy_;
};

}  // namespace scanlight
