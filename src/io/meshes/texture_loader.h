#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "io/common/model.h"

namespace scanlight::io {

template <class MaybeConstMaterial>
auto textures_of(MaybeConstMaterial& material) {
  return std::array{&material.base_color_texture, &material.emission_texture, &material.metallic_roughness_texture,
                    &material.normal_texture};
}

/// The image file that `referrer` names, or fails saying why not.
Bytes read_sibling_image(const std::filesystem::path& referrer, std::string_view name);

struct ImageFile {
  Bytes bytes;
  bool is_jpeg = false;  ///< Else it is PNG.
};

/// The PNG or JPEG that a TextureLoader decoded the image from, which is smaller and quicker, or else a new PNG.
ImageFile file_of(const std::shared_ptr<const Image>& image);
bool came_as_jpeg(const std::shared_ptr<const Image>& image);

/// Collects the images that a file's materials ask for, to decode those in use together and each once.
class TextureLoader {
 public:
  /// An image that stays empty until finish(). Requests with one `name` share it. `load` may run on any thread.
  std::shared_ptr<const Image> request(const std::string& name, std::function<Image()> load);
  /// The same for the bytes of an image file.
  std::shared_ptr<const Image> request_file(const std::string& name, std::function<Bytes()> read);

  /// Textures that cannot be loaded, or that lie on a mesh without texture coordinates, are removed and noted.
  void finish(Model& model, std::vector<std::string>& notes);

 private:
  struct Request {
    std::shared_ptr<Image> image;
    std::function<Image()> load;
    std::string problem;
  };

  std::map<std::string, Request> requests_;
};

}  // namespace scanlight::io
