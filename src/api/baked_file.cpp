#include "api/baked_file.h"

#include "api/fingerprint.h"
#include "base/fail.h"

namespace scanlight {
namespace {

struct Header {
  std::array<char, 8> magic{'s', 'l', ' ', 'b', 'a', 'k', 'e', '\n'}, name{};
  std::uint64_t version = 0, fingerprint = 0, size = 0;
  std::uint64_t contents_checksum = 0, checksum = 0;  ///< The latter is of the fields before it.

  explicit Header(const BakeFormat& format) : version(format.version) { format.name.copy(name.data(), name.size()); }

  std::uint64_t own_checksum() const {
    return Fingerprint().add(magic, name, version, fingerprint, size, contents_checksum).value();
  }
};

/// False if it does not start as a file of this kind does.
bool read_header(const InputFile& file, Header& header) {
  const Header expected = header;
  file.read(0, std::as_writable_bytes(std::span(&header, 1)).first(min<std::uint64_t>(file.size(), sizeof(Header))));
  return header.magic == expected.magic && header.name == expected.name;
}

}  // namespace

std::filesystem::path baked_file_for(const std::filesystem::path& input, const BakeFormat& format) {
  std::filesystem::path path = std::filesystem::absolute(input).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  if (is_scene_file(path)) path.replace_extension();
  return path += fmt::format(".{}", format.name);
}

void write_baked_file(const std::filesystem::path& path, const BakeFormat& format, std::uint64_t fingerprint,
                      std::span<const std::byte> contents) {
  std::error_code absent;
  if (Header old(format); lower_extension(path) != fmt::format(".{}", format.name) &&
                          std::filesystem::exists(path, absent) && !read_header(InputFile(path), old)) {
    fail_in(path, "exists and holds no baked {0}, so it was not replaced. Choose a name that ends in .{0}.",
            format.name);
  }
  Header header(format);
  header.fingerprint = fingerprint, header.size = contents.size();
  header.contents_checksum = Fingerprint().add_bytes(contents).value();
  header.checksum = header.own_checksum();
  OutputFile file(path);
  file.append(std::as_bytes(std::span(&header, 1)));
  file.append(contents);
  file.commit();
}

std::optional<Bytes> read_baked_file(const std::filesystem::path& path, const BakeFormat& format,
                                     std::uint64_t fingerprint) {
  const InputFile file(path);
  Header header(format);
  if (!read_header(file, header)) fail_in(path, "is damaged, or holds no baked {}. Bake it again.", format.name);
  if (header.checksum != header.own_checksum() || file.size() != sizeof(Header) + header.size)
    fail_in(path, "is damaged or cut short. Bake it again.");
  if (header.version != format.version || header.fingerprint != fingerprint) return std::nullopt;
  Bytes contents = file.read(sizeof(Header), header.size);
  if (Fingerprint().add_bytes(contents).value() != header.contents_checksum)
    fail_in(path, "is damaged. Bake it again.");
  return contents;
}

}  // namespace scanlight
