// The three kinds of content that a glTF scene can hold.
#pragma once

#include "io/common/reader.h"
#include "io/meshes/accessories.h"
#include "io/meshes/gltf_scene.h"

namespace scanlight::io::gltf {

/// Nothing for lines.
std::optional<Kind> kind_of(const Field& primitive);

/// The primitives of a mesh that are of one kind and are not empty.
std::vector<Field> primitives_of(const Field& mesh, Kind kind);

/// The scene's triangles, in the file's units. `influences` may be null.
Model read_model(Document& document, Scene scene, std::vector<std::string>& notes, Influences* influences);

/// Of a node that has one, in the file's units.
Accessories::Skin read_skin(Document& document, const Scene& scene, const Placement& placement);
Accessories read_accessories(Document& document, const Scene& scene, double metres_per_unit);

/// Delivers the scene's `count` points or splats, whichever `facts` names, in metres and in the scene's axes.
void read_cloud(Document& document, const Scene& scene, std::uint64_t count, FileFacts& facts, Sink& sink);

}  // namespace scanlight::io::gltf
