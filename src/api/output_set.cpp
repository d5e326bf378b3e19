#include "api/output_set.h"

#include "base/fail.h"

namespace scanlight {
namespace {

std::shared_ptr<void> borrowed(void* memory) {
  return {memory, [](void*) {}};
}

}  // namespace

OutputSet::OutputSet(std::shared_ptr<Scene::State> scene, std::span<const Destination> into)
    : scene_(std::move(scene)), unplaced_(into.begin(), into.end()) {
  scene_->renderer();
  for (const Destination& a : into) {
    if (a.data == nullptr) fail_usage("the memory for an output is null.");
    if (a.device == Device::cuda && scene_->device != Device::cuda)
      fail_usage("this scene renders on the CPU, and cannot write to an array on a GPU.");
    const auto overlaps = [&](const Destination& b) {
      const auto start = [](const Destination& d) { return reinterpret_cast<std::uintptr_t>(d.data); };
      return &a != &b && start(a) <= start(b) && start(b) < start(a) + a.bytes;
    };
    if (std::ranges::any_of(into, overlaps)) fail_usage("the memory of two outputs overlaps.");
  }
}

void OutputSet::adopt(Pictures& pictures, std::shared_ptr<void> memory) const {
  pictures.device = scene_->device;
  pictures.data = std::move(memory);
  if (pictures.device != Device::cuda) return;
  pictures.copy_to_host = [scene = scene_, data = pictures.data, bytes = pictures.size_bytes()](void* target) {
    const std::scoped_lock copying(*scene->mutex);
    scene->arena.execute(
        [&] { tbb::this_task_arena::isolate([&] { scene->renderer().download(target, data.get(), bytes); }); });
  };
  pictures.wait_for_stream = [scene = scene_](std::uintptr_t stream) { scene->made_renderer->wait_for_stream(stream); };
}

void* OutputSet::place_untyped(Pictures& pictures) {
  std::shared_ptr<void> memory;
  if (const auto given = std::ranges::find(unplaced_, pictures.content, &Destination::content);
      given != unplaced_.end()) {
    if (given->bytes != pictures.size_bytes())
      fail_usage("an output takes {} bytes, but the memory given for it has {}.", pictures.size_bytes(), given->bytes);
    if (given->device == Device::cuda || scene_->device == Device::cpu) {
      memory = borrowed(given->data);
    } else {
      to_copy_.emplace_back(&pictures, given->data);
    }
    unplaced_.erase(given);
  }
  adopt(pictures, memory ? memory : scene_->renderer().take(pictures.size_bytes()));
  return pictures.data.get();
}

void OutputSet::check_all_placed() const {
  if (!unplaced_.empty()) fail_usage("memory was given twice for an output, or for one that was not asked for.");
}

void OutputSet::deliver() {
  for (const auto& [pictures, target] : to_copy_) {
    pictures->copy_to_host(target);
    pictures->device = Device::cpu;
    pictures->data = borrowed(target);
    pictures->copy_to_host = {}, pictures->wait_for_stream = {};
  }
}

}  // namespace scanlight
