#include "io/points/deliver.h"

#include <utility>
#include <vector>

#include "base/fail.h"
#include "io/points/placement.h"

namespace scanlight::io {
namespace {

/// Batches wait for the scales to be settled up to this many points; a larger file is measured and then read again.
constexpr std::size_t kMostHeldPoints = 1 << 20;

class Delivery {
 public:
  Delivery(const InputFile& file, const PointSource& source, const ReadOptions& options, Sink& sink)
      : file_(file), source_(source), options_(options), sink_(sink), scales_(hints()) {}

  FileFacts run() {
    source_.read([&](RawPoints batch) { return take_first_time(std::move(batch)); });
    if (!overflowed()) {
      send_held();
    } else {
      source_.read([&](RawPoints batch) {
        batch.progress = measured_share_ + (1 - measured_share_) * batch.progress;
        send(std::move(batch));
        return true;
      });
    }
    sink_.progress(1);
    return facts();
  }

 private:
  ScaleHints hints() const {
    ScaleHints hints = source_.hints;
    if (!hints.color_bits) hints.color_bits = options_.color_bits;
    return hints;
  }

  bool overflowed() const { return held_count_ > kMostHeldPoints; }

  bool take_first_time(RawPoints batch) {
    if (scales_.settled()) {
      send(std::move(batch));
      return true;
    }
    scales_.measure(batch);
    held_count_ += batch.points.positions.size();
    if (overflowed()) {
      held_.clear();
      measured_share_ = batch.progress / 2;
      sink_.progress(measured_share_);
      return !scales_.settled();
    }
    held_.push_back(std::move(batch));
    if (scales_.settled()) send_held();
    return true;
  }

  void send_held() {
    for (RawPoints& batch : std::exchange(held_, {})) send(std::move(batch));
  }

  void send(RawPoints batch) {
    invalid_count_ += batch.invalid_count;
    unfit_class_count_ += batch.unfit_class_count;
    if (batch.points.positions.empty()) return;
    if (!placement_) placement_.emplace(file_.path(), source_.crs_wkt, source_.grid, options_, batch.points.positions);
    placement_->to_metres(batch.points.positions);
    const double progress = batch.progress;
    sink_.add(scales_.convert(std::move(batch)));
    sink_.progress(progress);
  }

  FileFacts facts() const {
    FileFacts facts{.kind = Kind::points, .stated_up = source_.stated_up, .notes = source_.notes};
    if (placement_) {
      facts.georeference = placement_->georeference();
      facts.notes.insert(facts.notes.end(), placement_->notes().begin(), placement_->notes().end());
    } else {
      facts.notes.emplace_back("The file is empty: it holds no points.");
    }
    scales_.describe(facts.notes);
    if (invalid_count_ > 0) {
      facts.notes.push_back(fmt::format("Dropped {} records that are marked as not measured.", invalid_count_));
    }
    if (unfit_class_count_ > 0) {
      facts.notes.push_back(
          fmt::format("{} classes are not whole numbers from 0 to 255 and became 0.", unfit_class_count_));
    }
    return facts;
  }

  const InputFile& file_;
  const PointSource& source_;
  const ReadOptions& options_;
  Sink& sink_;
  ValueScales scales_;
  std::optional<Placement> placement_;
  std::vector<RawPoints> held_;
  std::uint64_t held_count_ = 0;
  double measured_share_ = 0;  ///< The part of the progress bar that measuring took.
  std::uint64_t invalid_count_ = 0;
  std::uint64_t unfit_class_count_ = 0;
};

}  // namespace

FileFacts deliver(const InputFile& file, const PointSource& source, const ReadOptions& options, Sink& sink) {
  return Delivery(file, source, options, sink).run();
}

void require_content(const InputFile& file) {
  if (file.size() == 0) fail_in(file.path(), "is empty. Copy or export it again.");
}

void fail_cut_short(const std::filesystem::path& path, std::uint64_t promised, const std::string& found) {
  fail_in(path, "is cut short: it promises {} points but holds {}. Copy or export it again.", promised, found);
}

}  // namespace scanlight::io
