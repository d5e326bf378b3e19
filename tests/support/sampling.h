// A mesh as a scan would capture it, for tests and benchmarks.
#pragma once

#include <scanlight/data.h>

#include <span>

namespace scanlight::test {

/// About `spacing_m` apart, evenly, with the base colours and normals of their triangles.
Points points_on(std::span<const Mesh> meshes, double spacing_m);

/// Flat and all but opaque, overlapping as in a trained capture.
Splats splats_on(std::span<const Mesh> meshes, double spacing_m);

}  // namespace scanlight::test
