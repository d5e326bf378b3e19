#pragma once

#include <nlohmann/json.hpp>

#include "io/meshes/glb_layout.h"
#include "io/meshes/gltf.h"
#include "io/meshes/test_models.h"

namespace scanlight::io {

/// A glTF file with one node that shows one triangle, for a test to change. Accessor 0 holds the positions.
class GltfFile : public testing::Test {
 protected:
  using Json = nlohmann::json;

  GltfFile() { add_accessor<float>(3, {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

  /// `set("/nodes/0/scale", "[1, 2, 3]")`
  void set(const std::string& pointer, std::string_view value) {
    json[Json::json_pointer(pointer)] = Json::parse(value);
  }
  Json& primitive() { return json["meshes"][0]["primitives"][0]; }

  template <class T>
  std::size_t add_view(const std::vector<T>& values) {
    const std::span bytes = std::as_bytes(std::span(values));
    json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
    test::Collector::append(binary, {bytes.begin(), bytes.end()});
    return json["bufferViews"].size() - 1;
  }

  template <class T>
  std::size_t add_accessor(std::size_t width, const std::vector<T>& values, bool normalized = false) {
    const int type = std::is_same_v<T, float> ? 5126 : 5118 + 2 * sizeof(T) + std::is_unsigned_v<T>;
    json["accessors"].push_back({{"bufferView", add_view(values)},
                                 {"componentType", type},
                                 {"normalized", normalized},
                                 {"type", gltf::kTypeOfWidth[width]},
                                 {"count", values.size() / width}});
    return json["accessors"].size() - 1;
  }

  template <class T>
  void set_attribute(const std::string& name, std::size_t width, const std::vector<T>& values,
                     bool normalized = false) {
    primitive()["attributes"][name] = add_accessor(width, values, normalized);
  }

  test::Collector read(const ReadOptions& options = {}) {
    json["buffers"][0]["byteLength"] = binary.size();
    folder.write("the data.bin", binary);
    return test::collect(read_gltf, folder.write("model.gltf", json.dump()), options);
  }
  Mesh read_mesh() { return read().model.meshes.at(0); }
  void expect_failure(const std::string& words) {
    EXPECT_THAT([&] { read(); }, test::fails_with(words));
  }

  test::ScratchFolder folder;
  Bytes binary;
  Json json = Json::parse(R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "the%20data.bin"}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]})");
};

}  // namespace scanlight::io
