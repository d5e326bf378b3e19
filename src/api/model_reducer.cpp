#include "api/model_reducer.h"

#include <tbb/parallel_for.h>

#include <map>
#include <mutex>

#include "io/meshes/model_tools.h"
#include "math/axes.h"

namespace scanlight {

ModelReducer::ModelReducer(const io::Model& model, const std::vector<double>& rounding, bool lock_borders,
                           const Progress& progress)
    : model_(model), lock_borders_(lock_borders), progress_(progress) {
  const std::vector<Affine3d> poses = io::world_from_nodes(model);
  std::vector<std::vector<Affine3d>> places(model.meshes.size());
  for (std::size_t node = 0; node < poses.size(); ++node) {
    for (const int mesh : model.nodes[node].meshes) places[mesh].push_back(poses[node]);
  }
  std::map<std::string, std::size_t> by_places;
  for (int mesh = 0; mesh < std::ssize(places); ++mesh) {
    if (places[mesh].empty()) continue;
    const auto [entry, is_new] =
        by_places.try_emplace(std::string(as_text(std::as_bytes(std::span(places[mesh])))), assemblies_.size());
    Assembly& assembly = is_new ? assemblies_.emplace_back() : assemblies_[entry->second];
    assembly.numbers.push_back(mesh);
    assembly.meshes.push_back(&model.meshes[mesh]);
    assembly.places = places[mesh].size();
  }
  for (Assembly& assembly : assemblies_) {
    Box3d box;
    double step = 0;
    for (const int mesh : assembly.numbers) {
      for (const Double3& position : model.meshes[mesh].positions) {
        if (is_finite(to_vec(position))) box.extend(to_vec(position));
      }
      step = max(step, rounding.empty() ? 0 : rounding[mesh]);
    }
    // It is reduced in the shape of its first place, unless that flattens it.
    const std::vector<Affine3d>& own = places[assembly.numbers[0]];
    const bool is_flat = !(abs(determinant(own[0].linear)) > 1e-9 * std::pow(largest_stretch(own[0].linear), 3));
    const Mat3d shape = is_flat ? Mat3d{} : own[0].linear;
    assembly.surface_from_mesh = {shape, box.empty() ? Vec3d{} : -(shape * box.centre())};
    for (const Affine3d& place : own) {
      assembly.stretch = max(assembly.stretch, largest_stretch(place.linear * inverse(shape)));
      assembly.rounding_m = max(assembly.rounding_m, step * largest_stretch(place.linear));
    }
    if (!(assembly.stretch > 1e-30)) assembly.stretch = 1;  // An animation may scale it up from nothing.
  }
  reducers_ = make_reducers(true);
}

ModelReducer::Reducers ModelReducer::make_reducers(bool exact) const {
  report(progress_, "joining", 0);
  Reducers reducers(assemblies_.size());
  tbb::parallel_for(std::size_t{0}, reducers.size(), [&](std::size_t i) {
    reducers[i] = std::make_unique<meshops::Reducer>(
        meshops::join_meshes(assemblies_[i].meshes, assemblies_[i].surface_from_mesh),
        meshops::ReduceOptions{exact, lock_borders_});
  });
  return reducers;
}

std::uint64_t ModelReducer::triangles_of(const Reducers& reducers) const {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < reducers.size(); ++i) count += reducers[i]->face_count() * assemblies_[i].places;
  return count;
}

void ModelReducer::reduce_all(Reducers& reducers, double limit_m, std::string_view step) {
  const auto total = static_cast<double>(max<std::uint64_t>(triangles_of(reducers), 1));
  std::mutex mutex;
  double done = 0;
  tbb::parallel_for(std::size_t{0}, reducers.size(), [&](std::size_t i) {
    const double share = static_cast<double>(reducers[i]->face_count() * assemblies_[i].places) / total;
    double own = 0;
    const auto watcher = [&](double fraction) {
      const std::scoped_lock lock(mutex);
      done += share * max(fraction - own, 0.0), own = max(own, fraction);
      report(progress_, step, min(done, 1.0));
    };
    reducers[i]->reduce(assemblies_[i].own_limit(limit_m), 0, watcher);
    watcher(1);
  });
}

void ModelReducer::reduce_within(double limit_m) { reduce_all(reducers_, limit_m_ = limit_m, "reducing"); }

void ModelReducer::reduce_to(std::uint64_t wanted, double most_m) {
  if (triangles() <= wanted) return;
  if (limit_m_ == 0) {
    // Adding errors up is quick, and overstates the limit that a count needs by less than this.
    constexpr double kOverstatement = 6;
    Reducers quick = make_reducers(false);
    for (limit_m_ = most_m * 1e-5; limit_m_ < most_m / 16; limit_m_ *= 2) {
      reduce_all(quick, limit_m_, "probing");
      if (triangles_of(quick) <= wanted) break;
    }
    limit_m_ /= kOverstatement;
  }
  for (const std::uint64_t at_first = triangles();;) {
    std::uint64_t count = triangles();
    for (std::size_t i = 0; i < reducers_.size() && count > wanted; ++i) {
      const std::size_t before = reducers_[i]->face_count(), spare = ceil_div(count - wanted, assemblies_[i].places);
      const double done = static_cast<double>(at_first - count) / static_cast<double>(at_first - wanted);
      std::mutex mutex;
      reducers_[i]->reduce(assemblies_[i].own_limit(limit_m_), before - min(before, spare), [&](double /*fraction*/) {
        const std::scoped_lock lock(mutex);
        report(progress_, "reducing", done);
      });
      count -= (before - reducers_[i]->face_count()) * assemblies_[i].places;
    }
    if (count <= wanted || limit_m_ >= most_m) return;
    limit_m_ *= clamp(std::pow(static_cast<double>(count) / static_cast<double>(wanted), 0.7), 1.2, 2);
  }
}

ReducedModel ModelReducer::result() const {
  report(progress_, "measuring", 0);
  ReducedModel reduced{{std::vector<Mesh>(model_.meshes.size()), model_.nodes},
                       std::vector<double>(model_.meshes.size())};
  tbb::parallel_for(std::size_t{0}, reducers_.size(), [&](std::size_t i) {
    const Assembly& assembly = assemblies_[i];
    std::vector<Mesh> meshes =
        meshops::split_into_meshes(reducers_[i]->result(), assembly.meshes, inverse(assembly.surface_from_mesh));
    const std::vector<double> measured = reducers_[i]->measure_m(meshes.size());
    for (std::size_t k = 0; k < meshes.size(); ++k) {
      reduced.model.meshes[assembly.numbers[k]] = std::move(meshes[k]);
      if (measured[k] > 0)
        reduced.deviations_m[assembly.numbers[k]] = min(measured[k] * assembly.stretch + assembly.rounding_m, limit_m_);
    }
  });
  return reduced;
}

}  // namespace scanlight
