#include "io/common/sibling.h"

#include <strings.h>

#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include "base/fail.h"

namespace scanlight::io {
namespace {

namespace fs = std::filesystem;

/// Empty if there is no such file.
fs::path real_path(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing);
}

/// `folder / relative`, with each part spelled as it is on disk. Empty if there is no such file.
fs::path match_case(fs::path folder, const fs::path& relative) {
  std::error_code missing;
  for (const fs::path& part : relative) {
    fs::path match;
    if (fs::exists(folder / part, missing)) {
      match = folder / part;
    } else {
      for (const auto& entry : fs::directory_iterator(folder, missing)) {
        // The greatest of several matches, so that the order of the listing does not matter.
        if (::strcasecmp(entry.path().filename().c_str(), part.c_str()) == 0) match = std::max(match, entry.path());
      }
    }
    if (match.empty()) return {};
    folder = match;
  }
  return folder;
}

bool is_hidden(const fs::path& part) { return part.native().starts_with('.'); }

/// Hidden names do not count: a model that was saved in a home folder lies beside its owner's keys.
bool is_within(const fs::path& file, const fs::path& folder) {
  const auto [in_folder, in_file] = std::ranges::mismatch(folder, file);
  return !folder.empty() && in_folder == folder.end() && std::none_of(in_file, file.end(), is_hidden);
}

}  // namespace

std::optional<fs::path> find_sibling(const fs::path& referrer, std::string_view name) {
  const bool is_url = name.find("://") != std::string_view::npos && !name.starts_with("file://");
  if (is_url || name.size() >= PATH_MAX) return std::nullopt;
  std::string spelled(name);
  std::ranges::replace(spelled, '\\', '/');
  const fs::path wanted = fs::path(spelled).lexically_normal();

  const fs::path folder = real_path(fs::absolute(referrer).parent_path());
  const fs::path textures_beside = match_case(folder.parent_path(), "textures");
  // Download caches keep a model and its parts as links into one store, which is then the model's true folder.
  const fs::path reach[] = {folder, textures_beside, real_path(referrer).parent_path()};

  std::vector<fs::path> candidates = {fs::path("../textures") / wanted.filename(), "textures" / wanted.filename()};
  fs::path tail;
  for (auto part = wanted.end(); part != wanted.begin();) {
    --part;
    tail = tail.empty() ? *part : *part / tail;
    candidates.push_back(tail);
  }
  for (; !candidates.empty(); candidates.pop_back()) {
    const fs::path found = match_case(folder, candidates.back());
    const fs::path real = real_path(found);
    const auto holds_it = [&](const fs::path& allowed) { return is_within(real, allowed); };
    if (std::ranges::any_of(reach, holds_it) && fs::is_regular_file(real)) return found.lexically_normal();
  }
  return std::nullopt;
}

fs::path require_sibling(const fs::path& referrer, std::string_view name) {
  const auto found = find_sibling(referrer, name);
  if (!found) fail_in(referrer, "needs \"{:.200}\", which is not in its folder. Copy that file there.", name);
  return *found;
}

}  // namespace scanlight::io
