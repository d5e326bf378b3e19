#include "api/import_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdlib>

#include "api/setting_text.h"
#include "base/fail.h"
#include "base/file.h"
#include "format/scan_file.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEntryPrefix = "import-";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string stamp_of(const fs::path& file) {
  std::error_code reported_on_opening;
  return fmt::format("{}\n{} {}\n", fs::weakly_canonical(file, reported_on_opening).string(),
                     fs::file_size(file, reported_on_opening),
                     fs::last_write_time(file, reported_on_opening).time_since_epoch().count());
}

std::uint64_t limit_bytes() {
  ByteSize limit{std::uint64_t{64} << 30};
  const std::string text = variable("SCANLIGHT_CACHE_SIZE");
  if (!text.empty() && !setting_text::parse(text, limit))
    fail_usage("SCANLIGHT_CACHE_SIZE cannot be {:?}: give a size such as 64G.", text);
  return limit.bytes;
}

}  // namespace

fs::path cache_folder() {
  if (fs::path own = variable("SCANLIGHT_CACHE"); !own.empty()) return own;
  if (const std::string shared = variable("XDG_CACHE_HOME"); !shared.empty()) return fs::path(shared) / "scanlight";
  return fs::path(variable("HOME")) / ".cache" / "scanlight";
}

fs::path cache_entry(const Paths& files, const LoadSettings& settings) {
  std::string key = fmt::format("{} {}\n", SCANLIGHT_VERSION, kScanVersion);
  for (const SettingInfo& setting : describe(settings)) key += setting.value + '\0';
  for (const fs::path& file : files) {
    key += stamp_of(file);
    if (!file.filename().string().ends_with("meta.json") && file.filename() != "ept.json") continue;
    // An index stands for the files around it.
    std::error_code reported_on_opening;
    Paths members(fs::recursive_directory_iterator(fs::absolute(file).parent_path(),
                                                   fs::directory_options::skip_permission_denied, reported_on_opening),
                  {});
    std::ranges::sort(members);
    for (const fs::path& member : members) {
      if (std::ranges::count(std::array{".json", ".webp", ".laz", ".bin", ".zst"}, lower_extension(member)) > 0)
        key += stamp_of(member);
    }
  }
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return cache_folder() / fmt::format("{}{:016x}{:016x}.scan", kEntryPrefix, hash.high64, hash.low64);
}

void use_cache_entry(const fs::path& entry) {
  // Other processes share the folder, so any entry may vanish at any time.
  std::error_code ignored;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
  for (const fs::directory_entry& other : fs::directory_iterator(entry.parent_path(), ignored)) {
    if (!other.path().filename().string().starts_with(kEntryPrefix) || other.path().extension() != ".scan") continue;
    const std::uint64_t size = other.file_size(ignored);
    if (!ignored) entries.emplace_back(other.last_write_time(ignored), size, other.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uint64_t room = limit_bytes();
  for (const auto& [time, size, path] : entries) {
    if (size <= room) {
      room -= size;
    } else {
      fs::remove(path, ignored);
    }
  }
}

}  // namespace scanlight
