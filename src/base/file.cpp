#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "base/fail.h"

namespace scanlight {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

// O_NONBLOCK keeps a named pipe from hanging the call before it can be refused.
InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail_in(path_, "cannot be opened ({}). Check the path.", last_error());
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    fail_in(path_, "is not a regular file.");
  }
  size_ = status.st_size;
}

InputFile::~InputFile() { ::close(descriptor_); }

void InputFile::require(std::uint64_t offset, std::uint64_t count) const {
  if (offset > size_ || count > size_ - offset) {
    fail_in(path_, "is cut short: {} bytes are needed at byte {}, but it ends at {}. Copy or export it again.", count,
            offset, size_);
  }
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> out) const {
  require(offset, out.size());
  while (!out.empty()) {
    const ssize_t count = ::pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_in(path_, "cannot be read at byte {} ({}).", offset, count == 0 ? "it shrank" : last_error());
    out = out.subspan(count);
    offset += count;
  }
}

Bytes InputFile::read(std::uint64_t offset, std::uint64_t count) const {
  require(offset, count);
  Bytes bytes(count);
  read(offset, bytes);
  return bytes;
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  const std::filesystem::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
  temporary_path_ = folder / fmt::format(".scanlight-{:08x}.partial", std::random_device{}());
  if (std::error_code absent; std::filesystem::exists(path_, absent) && !std::filesystem::is_regular_file(path_)) {
    fail_in(path_, "cannot be written: it is a folder or a device. Give the name of a file.");
  }
#ifdef O_TMPFILE
  // A file with no name leaves nothing behind even if the process is killed, but not every file system has them.
  descriptor_ = ::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
#endif
  unnamed_ = descriptor_ >= 0;
  if (!unnamed_) descriptor_ = ::open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_in(path_, "cannot be written ({}). Check that its folder exists.", last_error());
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_path_.empty()) ::unlink(temporary_path_.c_str());
}

void OutputFile::append(std::span<const std::byte> bytes) {
  write(size_, bytes);
  size_ += bytes.size();
}

void OutputFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_in(path_, "cannot be written ({}).", last_error());
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void OutputFile::commit(Durability durability) {
  const std::string handle = fmt::format("/proc/self/fd/{}", descriptor_);
  if ((durability == Durability::power_loss && ::fsync(descriptor_) != 0) ||
      (unnamed_ && ::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, temporary_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) ||
      ::close(std::exchange(descriptor_, -1)) != 0 || ::rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    fail_in(path_, "cannot be written ({}).", last_error());
  }
  temporary_path_.clear();
}

void write_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  OutputFile file(path);
  file.append(bytes);
  file.commit();
}

std::string lower_extension(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  return extension;
}

}  // namespace scanlight
