// The pages of a frame's live splats.
#pragma once

#include <deque>

#include "exec/executor.h"
#include "scene/world.h"
#include "splat/live.h"

namespace scanlight {

template <Executor Exec>
class LivePages {
 public:
  explicit LivePages(Exec& exec) : exec_(exec) {}

  void start_frame() {
    entries_.resize(used_);  // What the last frame did not use is gone from the scene.
    used_ = 0;
  }

  /// Makes those that are missing, and anew those that depend on the view.
  void refresh(const World& world, const Affine3d& world_from_camera) {
    for (const int index : world.live) {
      const Instance& instance = world.instances[index];
      Entry* entry = find(instance);
      if (entry != nullptr && (!instance.live->per_view || entry->world_from_camera == world_from_camera)) continue;
      if (entry == nullptr) {
        if (used_ == 0) over_capacity_ = counter_.zeroed(exec_, 1).data;
        if (used_ == entries_.size()) entries_.emplace_back();
        entry = &entries_[used_++];
      }
      entry->asset = instance.asset.get();
      entry->world_from_asset = instance.world_from_asset;
      entry->world_from_camera = world_from_camera;
      pack(*entry, instance.live->arrays(inverse(world_from_camera) * instance.world_from_asset));
    }
  }

  const Word* page_of(const Instance& instance) { return find(instance)->page; }

  /// Waits for the frame. The most rows that a count asked for beyond its capacity.
  std::uint64_t finish_frame() {
    std::uint64_t over = 0;
    if (used_ > 0) exec_.download(&over, over_capacity_, sizeof(over));
    for (Entry& entry : entries_) entry.owner.reset();
    return over;
  }

 private:
  struct Entry {
    const PagedAsset* asset = nullptr;
    Affine3d world_from_asset, world_from_camera;
    Word* page = nullptr;
    std::shared_ptr<const void> owner;
    Buffer<Word> words;
    std::array<Buffer<std::byte>, 8> uploads;
  };

  Entry* find(const Instance& instance) {
    for (std::size_t i = 0; i < used_; ++i) {
      Entry& entry = entries_[i];
      if (entry.asset == instance.asset.get() &&
          (!instance.live->per_view || entry.world_from_asset == instance.world_from_asset))
        return &entry;
    }
    return nullptr;
  }

  void pack(Entry& entry, SplatArrays arrays) {
    int uploads = 0;
    const auto bring = [&](Column& column, std::int64_t rows, int width) {
      if (column.device == Device::cuda) return;
      const std::span bytes(static_cast<const std::byte*>(column.data), bytes_of(column, rows, width));
      column.data = entry.uploads[uploads++].share(exec_, bytes).data;
    };
    for_each_column(arrays, [&](Column& column, const char*, int width) { bring(column, arrays.capacity, width); });
    if (arrays.count.data != nullptr) bring(arrays.count, 1, 1);
    entry.owner = arrays.owner;
    entry.page = entry.words.resize(exec_, entry.asset->pages()[0].word_count).data;
    exec_.for_each(static_cast<int>(arrays.capacity), PackLiveSplats(arrays, entry.page, over_capacity_));
  }

  Exec& exec_;
  std::deque<Entry> entries_;
  std::size_t used_ = 0;
  Buffer<std::uint64_t> counter_;
  std::uint64_t* over_capacity_ = nullptr;
};

}  // namespace scanlight
