#include "api/live.h"

#include <tbb/parallel_for.h>

#include "api/unpack.h"
#include "backend/cuda/cuda.h"
#include "base/fail.h"
#include "cook/cook.h"
#include "splat/live.h"

namespace scanlight {
namespace {

void check(const SplatArrays& arrays) {
  if (arrays.capacity < 1 || arrays.capacity > SplatArrays::kLargestCapacity)
    fail_usage("live splats have room for {}; it must be 1 to {}.", arrays.capacity, SplatArrays::kLargestCapacity);
  const auto given = [](const Column& column) { return column.data != nullptr; };
  if (!given(arrays.positions) || !given(arrays.opacities)) fail_usage("live splats need positions and opacities.");
  if (given(arrays.scales) != given(arrays.rotations) || given(arrays.scales) == given(arrays.covariances))
    fail_usage("give either scales and rotations, or covariances.");
  if (given(arrays.sh) == given(arrays.colors)) fail_usage("give either colors or sh.");
  if (arrays.sh_degree < 0 || arrays.sh_degree > (given(arrays.sh) ? kMaxShDegree : 0))
    fail_usage("sh_degree is {}; it must be 0 to 3 with sh, and 0 with colors.", arrays.sh_degree);
  if (given(arrays.count) && arrays.count.type != Column::Type::int32 && arrays.count.type != Column::Type::int64)
    fail_usage("count must be int32 or int64.");
  for_each_column(arrays, [](const Column& column, const char* name, int /*width*/) {
    if (column.type != Column::Type::float32 && column.type != Column::Type::float16)
      fail_usage("{} must be float32 or float16.", name);
    const std::size_t size = bytes_of(column, 1, 1);
    if (column.row_bytes < 0 || (reinterpret_cast<std::uintptr_t>(column.data) | column.row_bytes) % size != 0)
      fail_usage("{} must be aligned, and its rows must run forwards.", name);
  });
}

/// With `page` as its one page, if that is given.
std::shared_ptr<const PagedAsset> layout_of(const SplatArrays& arrays, const std::shared_ptr<const Page>& page = {}) {
  constexpr double kReachM = 1e6;
  AssetInfo info{.kind = Kind::splats,
                 .count = static_cast<std::uint64_t>(arrays.capacity),
                 .attributes = static_cast<std::uint16_t>(arrays.sh_degree | (arrays.antialiased ? is_antialiased : 0)),
                 .bounds_m = {{-kReachM, -kReachM, -kReachM}, {kReachM, kReachM, kReachM}}};
  return std::make_shared<const PagedAsset>(
      std::move(info), std::vector{PackLiveSplats(arrays, nullptr, nullptr).page_info()},
      [page](std::uint32_t) { return page; }, Page());
}

std::shared_ptr<const PagedAsset> cook_now(const SplatArrays& anywhere, bool survey_only) {
  const SplatArrays arrays = on_host(anywhere);
  std::uint64_t over_capacity = 0;
  const auto page = std::make_shared<Page>(layout_of(arrays)->pages()[0].word_count);
  tbb::parallel_for(0, static_cast<int>(arrays.capacity), PackLiveSplats(arrays, page->data(), &over_capacity));
  const auto cook = cook_splats({.survey_only = survey_only});
  cook->add(unpack_splats(*layout_of(arrays, page), 0, arrays.sh_degree));
  return cook->finish({.up = Axis::minus_y}, std::nullopt, *write_to_memory());
}

}  // namespace

SplatArrays on_host(SplatArrays arrays) {
  const auto copies = std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<std::vector<std::byte>>>>();
  const auto bring = [&](Column& column, std::int64_t rows, int width) {
    if (column.device != Device::cuda) return;
    std::vector<std::byte>& copy = copies->second.emplace_back(bytes_of(column, rows, width));
    copy_from_gpu(copy.data(), column.data, copy.size());
    column.data = copy.data();
    column.device = Device::cpu;
  };
  for_each_column(arrays, [&](Column& column, const char*, int width) { bring(column, arrays.capacity, width); });
  if (arrays.count.data != nullptr) bring(arrays.count, 1, 1);
  copies->first = std::exchange(arrays.owner, copies);
  return arrays;
}

Asset make_live_asset(SplatSource source, bool per_view, const std::string& name, std::optional<Axis> stated_up,
                      double scale) {
  const SplatArrays first = source({});
  check(first);
  const auto form_of = [](const SplatArrays& a) { return std::tuple(a.capacity, a.sh_degree, a.antialiased); };
  const auto checked = [source = std::move(source), form = form_of(first), form_of, name](const SplatRequest& request) {
    SplatArrays arrays = source(request);
    check(arrays);
    if (form_of(arrays) != form) {
      fail_usage(
          "{}: has room for {} splats of degree {}, where it had {} of degree {}. Keep the arrays' shapes, and vary "
          "the count.",
          name, arrays.capacity, arrays.sh_degree, std::get<0>(form), std::get<1>(form));
    }
    return arrays;
  };
  Asset::State state = make_asset(cook_now(first, true), name, stated_up, scale).state();
  state.live = std::make_shared<const LiveState>(checked, per_view, layout_of(first));
  return Asset(std::make_shared<const Asset::State>(std::move(state)));
}

Asset live_splats(SplatSource source, bool per_view) {
  return make_live_asset(std::move(source), per_view, "live splats");
}

Asset live_splats(const SplatArrays& arrays) {
  return live_splats([arrays](const SplatRequest&) { return arrays; });
}

std::shared_ptr<const PagedAsset> pages_at(const Asset::State& asset, double clock) {
  return asset.live ? cook_now(asset.live->source({.clock = clock}), false) : asset.paged;
}

std::shared_ptr<const PagedAsset> survey_at(const Asset::State& asset, double clock) {
  return asset.live ? cook_now(asset.live->source({.clock = clock}), true) : asset.paged;
}

}  // namespace scanlight
