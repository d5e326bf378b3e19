// Answers whether boxes may show in a batch's pictures: one is hidden behind the surfaces, or behind opaque splats.
#pragma once

#include "lod/descent.h"
#include "pipeline/pyramid_stage.h"
#include "pipeline/renderer.h"

namespace scanlight {

template <Executor Exec>
class InquiryStage {
 public:
  explicit InquiryStage(Exec& exec) : surfaces_(exec) {}

  /// Before splats are blended over them.
  void note_surfaces(const NearestDepths& depths) { surfaces_.fill(depths); }

  /// `splats` is the host's copy of SplatTarget::finished, or empty.
  void answer(const Survey& survey, const DepthPyramid& splats, Inquiry& inquiry) const {
    std::vector<float> cells(splats.cells.data, splats.cells.data + splats.cells.size);
    for (float& cell : cells) cell = abs(cell);
    DepthPyramid opaque = splats;
    opaque.cells.data = cells.data();
    for (int view = 0; view < std::ssize(survey.viewpoints); ++view) {
      if (!cells.empty()) coarsen(opaque, view);
      for (std::size_t i = 0; i < inquiry.boxes.size(); ++i) {
        const Footprint footprint =
            footprint_of(survey.lens, survey.viewpoints[view].world_from_camera, inquiry.boxes[i]);
        if (!footprint.rect.empty() && !surfaces_.on_host.hides(view, footprint) && !opaque.hides(view, footprint))
          inquiry.seen[i] = true;
      }
    }
  }

 private:
  PyramidStage<Exec> surfaces_;
};

}  // namespace scanlight
