#include "io/meshes/gltf_document.h"

#include <meshoptimizer.h>

#include <assimp/Base64.hpp>
#include <charconv>

#include "io/common/sibling.h"
#include "io/meshes/glb_layout.h"

namespace scanlight::io::gltf {
namespace {

constexpr std::uint64_t kFreeBytes = 256 << 20;
constexpr std::uint64_t kLargestExpansion = 1000;

template <class T>
T read_record(const InputFile& file, std::uint64_t offset) {
  T record{};
  file.read(offset, std::as_writable_bytes(std::span(&record, 1)));
  return record;
}

void undo_filter(const Field& filter, Bytes& bytes, std::size_t count, std::size_t stride) {
  const std::string_view name = filter.text("NONE");
  const bool is_short = stride == 4 || stride == 8;
  if (name == "OCTAHEDRAL" && is_short) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (name == "COLOR" && is_short) {
    meshopt_decodeFilterColor(bytes.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (name == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (name != "NONE") {
    filter.fail("is not a filter for elements of {} bytes", stride);
  }
}

}  // namespace

Blob Blob::part(std::uint64_t offset, std::uint64_t size, const Field& user) const {
  if (offset + size > size_) user.fail("needs {} bytes at byte {} of data that ends at {}", size, offset, size_);
  Blob part = *this;
  part.offset_ += offset;
  part.size_ = size;
  return part;
}

Bytes Blob::read() const {
  if (size_ == 0) return {};
  if (file_) return file_->read(offset_, size_);
  return {memory_->data() + offset_, memory_->data() + offset_ + size_};
}

Document::Document(const InputFile& file)
    : file_(std::shared_ptr<void>(), &file), root_(read_json()), stored_bytes_(file.size()) {
  const std::string_view version = root_["asset"]["version"].text();
  if (!version.starts_with('2')) fail_in(path(), "is glTF {:.10}. Convert it to glTF 2.0.", version);
}

Field Document::read_json() {
  const InputFile& file = *file_;
  if (file.size() == 0) fail_in(path(), "is empty. Copy or export it again.");
  if (file.size() < 4 || as_text(file.read(0, 4)) != GlbHeader::kMagic) {
    return Field::parse(path(), as_text(file.read_all()));
  }
  const auto header = read_record<GlbHeader>(file, 0);
  if (header.version != 2) fail_in(path(), "is GLB version {}. Convert it to glTF 2.0.", header.version);
  if (header.length > file.size()) {
    fail_in(path(), "is cut short: it has {} of {} bytes. Copy or export it again.", file.size(), header.length);
  }
  const std::uint64_t json_end = sizeof header + std::uint64_t{header.json.length};
  if (const std::uint64_t start = json_end + sizeof(ChunkHeader); start <= file.size()) {
    const auto chunk = read_record<ChunkHeader>(file, json_end);
    if (chunk.type == ChunkHeader::kBinary) {
      binary_chunk_ = {file_, start, std::min<std::uint64_t>(chunk.length, file.size() - start)};
    }
  }
  return Field::parse(path(), as_text(file.read(sizeof header, header.json.length)));
}

Blob Document::buffer(const Field& index) {
  const Field buffer = index.follow("buffers"), uri = buffer["uri"];
  if (!uri) {
    if (index.integer() != 0) uri.fail("is missing");
    return binary_chunk_;
  }
  if (is_data_uri(uri.text())) {
    if (!decoded_.contains(uri.place())) decoded_[uri.place()] = Blob(decode_data_uri(uri));
    return decoded_[uri.place()];
  }
  // Opened for each use, because a model can have more buffers than a process can have open files.
  const auto file = std::make_shared<const InputFile>(require_sibling(path(), file_name_in(uri)));
  if (const std::uint64_t promised = buffer["byteLength"].integer(); promised > file->size()) {
    fail_in(file->path(), "is cut short: it has {} of the {} bytes that {} needs. Copy or export it again.",
            file->size(), promised, path().filename().string());
  }
  if (buffer_files_.insert(file->path()).second) stored_bytes_ += file->size();
  return {file, 0, file->size()};
}

Blob Document::stored_range(const Field& range) {
  return buffer(range["buffer"]).part(range["byteOffset"].integer(0), range["byteLength"].integer(), range);
}

Blob Document::view(const Field& index) {
  const Field view = index.follow("bufferViews");
  for (const char* name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    if (const Field meshopt = view.extension(name)) {
      if (!decoded_.contains(view.place())) decoded_[view.place()] = Blob(decompress(meshopt));
      return decoded_[view.place()];
    }
  }
  return stored_range(view);
}

Bytes Document::decompress(const Field& meshopt) {
  const std::string_view mode = meshopt["mode"].text();
  const std::uint64_t count = meshopt["count"].integer(), stride = meshopt["byteStride"].integer();
  const bool holds_vertices = mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0;
  const bool holds_indices =
      (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) && (stride == 2 || stride == 4);
  if (count == 0 || !(holds_vertices || holds_indices)) meshopt.fail("has a mode, count and stride that do not fit");

  const Bytes packed = stored_range(meshopt).read();
  spend(count * stride, meshopt);
  Bytes bytes(count * stride);
  int (*decode)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) != 0) {
    meshopt.fail("points at damaged data");
  }
  if (holds_vertices) undo_filter(meshopt["filter"], bytes, count, stride);
  return bytes;
}

void Document::spend(std::uint64_t bytes, const Field& user) {
  spent_bytes_ += bytes;
  if (spent_bytes_ > kFreeBytes + kLargestExpansion * stored_bytes_) {
    user.fail("would expand {} stored bytes to an implausible {} MB", stored_bytes_, spent_bytes_ >> 20);
  }
}

Bytes decode_data_uri(const Field& uri) {
  constexpr std::string_view kMark = ";base64,";
  const std::size_t mark = uri.text().find(kMark);
  if (mark == std::string_view::npos) uri.fail("is not base64");
  const std::string text(uri.text().substr(mark + kMark.size()));
  // The decoder would take a stray character for a zero.
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  if (text.size() % 4 != 0 || text.find_first_not_of(kDigits) != std::string::npos) uri.fail("holds damaged base64");
  const std::vector<std::uint8_t> decoded = Assimp::Base64::Decode(text);
  const std::span bytes = std::as_bytes(std::span(decoded));
  return {bytes.begin(), bytes.end()};
}

std::string file_name_in(const Field& uri) {
  std::string name;
  for (std::string_view rest = uri.text(); !rest.empty();) {
    const char* digits = rest.data() + 1;
    std::uint8_t code = 0;
    const bool is_escape =
        rest[0] == '%' && rest.size() >= 3 && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    name += is_escape ? static_cast<char>(code) : rest[0];
    rest.remove_prefix(is_escape ? 3 : 1);
  }
  return name;
}

}  // namespace scanlight::io::gltf
