// Reduces all the meshes of a model under one limit, which holds in the world for each place where they stand.
#pragma once

#include "base/progress.h"
#include "io/common/model.h"
#include "meshops/reducer.h"

namespace scanlight {

struct ReducedModel {
  io::Model model;
  std::vector<double> deviations_m;  ///< For each mesh.
};

class ModelReducer {
 public:
  /// `rounding` is, for each mesh and in its units, what a file will add to its deviation; it may be empty.
  ModelReducer(const io::Model& model, const std::vector<double>& rounding, bool lock_borders,
               const Progress& progress);

  /// Each call goes on from the last, so limits must grow and counts must fall.
  void reduce_within(double limit_m);
  /// Under about the least limit that does it, up to `most_m`.
  void reduce_to(std::uint64_t triangles, double most_m);

  /// A mesh counts once for each node that places it.
  std::uint64_t triangles() const { return triangles_of(reducers_); }
  ReducedModel result() const;
  /// The most that a file adds, in the world.
  double rounding_m() const { return std::ranges::max(assemblies_, {}, &Assembly::rounding_m).rounding_m; }

 private:
  /// Meshes that stand in the same places. They are joined, so that no crack opens between them.
  struct Assembly {
    std::vector<int> numbers;
    std::vector<const Mesh*> meshes;
    std::uint64_t places = 0;
    Affine3d surface_from_mesh;
    double stretch = 0;  ///< The most that any place lengthens the surface.
    double rounding_m = 0;

    double own_limit(double limit_m) const { return (limit_m - rounding_m) / stretch; }
  };
  using Reducers = std::vector<std::unique_ptr<meshops::Reducer>>;

  Reducers make_reducers(bool exact) const;
  std::uint64_t triangles_of(const Reducers& reducers) const;
  void reduce_all(Reducers& reducers, double limit_m, std::string_view step);

  const io::Model& model_;
  bool lock_borders_;
  const Progress& progress_;
  std::vector<Assembly> assemblies_;
  Reducers reducers_;
  double limit_m_ = 0;
};

}  // namespace scanlight
