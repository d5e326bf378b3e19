#include "io/meshes/texture_loader.h"

#include <tbb/parallel_for_each.h>

#include <set>

#include "base/fail.h"
#include "io/common/sibling.h"
#include "io/image/decode.h"
#include "io/image/encode.h"

namespace scanlight::io {
namespace {

/// The deleter of a loaded image. It holds the image's file, for which the public Image has no place.
struct Owner {
  Bytes file;

  void operator()(const Image* image) const { std::default_delete<const Image>()(image); }
};

bool file_starts_with(const std::shared_ptr<const Image>& image, std::string_view signature) {
  const Owner* owner = std::get_deleter<Owner>(image);
  return owner != nullptr && as_text(owner->file).starts_with(signature);
}

void remove_textures_without_pixels(Material& material) {
  // The factor of an emission texture is usually white, and alone it would make the whole surface glow.
  if (material.emission_texture.image && material.emission_texture.image->rgba.empty()) material.emission = {};
  for (Texture* texture : textures_of(material)) {
    if (texture->image && texture->image->rgba.empty()) *texture = {};
  }
}

}  // namespace

Bytes read_sibling_image(const std::filesystem::path& referrer, std::string_view name) {
  const auto path = find_sibling(referrer, name);
  if (!path) fail("it is not in the model's folder.");
  return InputFile(*path).read_all();
}

bool came_as_jpeg(const std::shared_ptr<const Image>& image) { return file_starts_with(image, "\xFF\xD8"); }

ImageFile file_of(const std::shared_ptr<const Image>& image) {
  if (came_as_jpeg(image) || file_starts_with(image, "\x89PNG"))
    return {std::get_deleter<Owner>(image)->file, came_as_jpeg(image)};
  return {encode_png({image->rgba.data(), image->width, image->height, 4})};
}

std::shared_ptr<const Image> TextureLoader::request(const std::string& name, std::function<Image()> load) {
  Request& request = requests_[name];
  if (!request.image) request = {std::shared_ptr<Image>(new Image, Owner()), std::move(load)};
  return request.image;
}

std::shared_ptr<const Image> TextureLoader::request_file(const std::string& name, std::function<Bytes()> read) {
  return request(name, [&own = requests_[name], read = std::move(read)] {
    return decode_image(std::get_deleter<Owner>(own.image)->file = read());
  });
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
