// The container of a glTF file, its buffers and their views.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "base/file.h"
#include "io/meshes/gltf_field.h"

namespace scanlight::io::gltf {

/// A range of bytes, in memory or left in a file until it is needed.
class Blob {
 public:
  Blob() = default;
  explicit Blob(Bytes bytes) : memory_(std::make_shared<const Bytes>(std::move(bytes))), size_(memory_->size()) {}
  Blob(std::shared_ptr<const InputFile> file, std::uint64_t offset, std::uint64_t size)
      : file_(std::move(file)), offset_(offset), size_(size) {}

  std::uint64_t size() const { return size_; }
  /// Fails, naming `user`, if the part reaches past the end.
  Blob part(std::uint64_t offset, std::uint64_t size, const Field& user) const;
  Bytes read() const;

 private:
  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<const Bytes> memory_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
};

class Document {
 public:
  explicit Document(const InputFile& file);

  const std::filesystem::path& path() const { return file_->path(); }
  const Field& root() const { return root_; }

  /// The bytes of the buffer view that `index` refers to, decompressed.
  Blob view(const Field& index);

  /// Call before allocating what the file's size does not bound. Fails, naming `user`, once the total is out of all
  /// proportion to the bytes stored.
  void spend(std::uint64_t bytes, const Field& user);

 private:
  Field read_json();
  Blob buffer(const Field& index);
  /// What a buffer view, or its compression extension, points at.
  Blob stored_range(const Field& range);
  Bytes decompress(const Field& meshopt);

  std::shared_ptr<const InputFile> file_;
  Blob binary_chunk_;
  Field root_;
  std::map<std::string, Blob> decoded_;  ///< By place in the JSON.
  std::set<std::filesystem::path> buffer_files_;
  std::uint64_t stored_bytes_;
  std::uint64_t spent_bytes_ = 0;
};

inline bool is_data_uri(std::string_view uri) { return uri.starts_with("data:"); }
Bytes decode_data_uri(const Field& uri);
/// The file name in a URI that is not data, without its percent escapes.
std::string file_name_in(const Field& uri);

}  // namespace scanlight::io::gltf
