#include "io/meshes/texture_loader.h"

#include <tbb/parallel_for_each.h>

#include <set>

#include "base/fail.h"
#include "io/common/sibling.h"
#include "io/image/decode.h"

namespace scanlight::io {
namespace {

void remove_textures_without_pixels(Material& material) {
  // The factor of an emission texture is usually white, and alone it would make the whole surface glow.
  if (material.emission_texture.image && material.emission_texture.image->rgba.empty()) material.emission = {};
  for (Texture* texture : textures_of(material)) {
    if (texture->image && texture->image->rgba.empty()) *texture = {};
  }
}

}  // namespace

Image load_sibling_image(const std::filesystem::path& referrer, std::string_view name) {
  const auto path = find_sibling(referrer, name);
  if (!path) fail("it is not in the model's folder.");
  return decode_image(InputFile(*path).read_all());
}

std::shared_ptr<const Image> TextureLoader::request(const std::string& name, std::function<Image()> load) {
  Request& request = requests_[name];
  if (!request.image) request = {std::make_shared<Image>(), std::move(load)};
  return request.image;
}

void TextureLoader::finish(Model& model, std::vector<std::string>& notes) {
  const auto no_pixels = std::make_shared<const Image>();
  std::set<const Image*> in_use;
  std::set<const Mesh*> unmapped;
  for (Mesh& mesh : model.meshes) {
    for (Texture* texture : textures_of(mesh.material)) {
      if (texture->image && mesh.uvs.empty()) {
        texture->image = no_pixels;
        unmapped.insert(&mesh);
      }
      in_use.insert(texture->image.get());
    }
  }

  tbb::parallel_for_each(requests_, [&](auto& entry) {
    Request& request = entry.second;
    try {
      if (in_use.contains(request.image.get())) *request.image = request.load();
    } catch (const Error& error) {
      request.problem = error.what();
    }
  });

  for (Mesh& mesh : model.meshes) remove_textures_without_pixels(mesh.material);
  for (const auto& [name, request] : requests_) {
    if (!request.problem.empty()) notes.push_back(fmt::format("Texture {:?} was left out: {}", name, request.problem));
  }
  if (!unmapped.empty()) {
    notes.push_back(fmt::format("Textures were left off meshes without texture coordinates: {}.", unmapped.size()));
  }
}

}  // namespace scanlight::io
