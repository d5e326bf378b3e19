#include "io/splats/sog_bundle.h"

#include <zip.h>

#include <limits>

#include "io/common/sibling.h"
#include "io/common/text.h"
#include "io/splats/encodings.h"

namespace scanlight::io {
namespace {

/// Parsed JSON takes some tens of times the memory of its text.
constexpr std::uint64_t kMaxDescriptionBytes = 64 << 20;

// Assimp exports other functions named zip_open, zip_close and zip_strerror, so those three must not be used.
std::shared_ptr<zip> open_archive(const std::filesystem::path& path) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* const source = zip_source_file_create(path.c_str(), 0, ZIP_LENGTH_TO_END, &error);
  if (zip* archive = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error))
    return {archive, zip_discard};
  zip_source_free(source);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail_in(path, "is a damaged or incomplete zip archive ({}). Copy or export it again.", reason);
}

void check_size(const std::filesystem::path& path, std::uint64_t bytes, std::uint64_t max_bytes) {
  if (bytes > max_bytes) {
    fail_in(path, "has a description of {} bytes, over the limit of {}. Check that it is a SOG file.", bytes,
            max_bytes);
  }
}

}  // namespace

SogBundle::SogBundle(const InputFile& file) : path_(file.path()), stored_bytes_(file.size()) {
  require_bytes(file);
  if (file.size() >= 2 && as_text(file.read(0, 2)) == "PK") {
    archive_ = open_archive(path_);
    description_ = extract("meta.json", kMaxDescriptionBytes);
  } else {
    check_size(path_, file.size(), kMaxDescriptionBytes);
    description_ = file.read_all();
  }
}

Bytes SogBundle::read(const std::string& name) {
  if (archive_) return extract(name, std::numeric_limits<std::uint64_t>::max());
  const InputFile file(require_sibling(path_, name));
  stored_bytes_ += file.size();
  return file.read_all();
}

Bytes SogBundle::extract(const std::string& name, std::uint64_t max_bytes) {
  // Zipping the folder rather than its files puts them one level down.
  zip_int64_t index = zip_name_locate(archive_.get(), name.c_str(), 0);
  if (index < 0) index = zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_NODIR);
  zip_stat_t entry;
  if (index < 0 || zip_stat_index(archive_.get(), index, 0, &entry) != 0) {
    fail_in(path_, "has no {} in its archive. Export it again as SOG.", excerpt(name));
  }
  check_expansion(path_, stored_bytes_, static_cast<double>(extracted_bytes_) + static_cast<double>(entry.size));
  check_size(path_, entry.size, max_bytes);
  extracted_bytes_ += entry.size;

  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(zip_fopen_index(archive_.get(), index, 0),
                                                                  zip_fclose);
  Bytes bytes(entry.size);
  // The checksum is compared only on reading past the end.
  std::byte beyond{};
  if (!stream || std::cmp_not_equal(zip_fread(stream.get(), bytes.data(), bytes.size()), bytes.size()) ||
      zip_fread(stream.get(), &beyond, 1) != 0) {
    fail_in(path_, "{} in its archive is damaged ({}). Copy or export it again.", excerpt(name),
            stream ? zip_file_strerror(stream.get()) : zip_error_strerror(zip_get_error(archive_.get())));
  }
  return bytes;
}

}  // namespace scanlight::io
