#include "io/meshes/gltf_draco.h"

#include <draco/compression/decode.h>

namespace scanlight::io::gltf {
namespace {

Component component_of(const draco::PointAttribute& attribute, const Field& id) {
  switch (attribute.data_type()) {
    case draco::DT_INT8: return Component::int8;
    case draco::DT_UINT8: return Component::uint8;
    case draco::DT_INT16: return Component::int16;
    case draco::DT_UINT16: return Component::uint16;
    case draco::DT_UINT32: return Component::uint32;
    case draco::DT_FLOAT32: return Component::float32;
    default: id.fail("has a component type that glTF does not allow");
  }
}

Elements copy_attribute(Document& document, const draco::PointCloud& geometry, const Field& id) {
  const draco::PointAttribute* attribute = geometry.GetAttributeByUniqueId(id.integer());
  if (attribute == nullptr) id.fail("is not in the compressed data");
  const std::size_t count = geometry.num_points(), stride = attribute->byte_stride();
  document.spend(count * stride, id);
  Bytes bytes(count * stride);
  for (std::uint32_t i = 0; i < count; ++i) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(i));
    if (value.value() >= attribute->size()) id.fail("has no value for vertex {}", i);
    attribute->GetValue(value, &bytes[i * stride]);
  }
  return {Blob(std::move(bytes)), component_of(*attribute, id), attribute->num_components(), stride, count};
}

}  // namespace

DracoGeometry decode_draco(Document& document, const Field& extension) {
  const Bytes packed = document.view(extension["bufferView"]).read();
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(packed.data()), packed.size());
  const auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
  if (!decoded.ok()) extension.fail("points at damaged data ({})", decoded.status().error_msg());

  DracoGeometry geometry;
  for (const std::string& name : extension["attributes"].keys()) {
    geometry.attributes[name] = copy_attribute(document, *decoded.value(), extension["attributes"][name]);
  }
  if (const auto* mesh = dynamic_cast<const draco::Mesh*>(decoded.value().get())) {
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
      for (const draco::PointIndex corner : mesh->face(face)) geometry.indices.push_back(corner.value());
    }
  }
  return geometry;
}

}  // namespace scanlight::io::gltf
