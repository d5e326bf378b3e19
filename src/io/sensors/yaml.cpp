#include "io/sensors/yaml.h"

#include <algorithm>

#include "base/file.h"
#include "io/sensors/number_table.h"

namespace scanlight::io {

std::vector<YAML::Node> read_yaml(const std::filesystem::path& path, std::string_view what) {
  std::string text = read_text(path, what);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  try {
    return YAML::LoadAll(text);
  } catch (const YAML::Exception& error) {
    fail_in(path,
            "line {}: this is not valid {} ({}). Check its indentation, commas and brackets, and look for tabs and "
            "no-break spaces.",
            error.mark.line + 1, lower_extension(path) == ".json" ? "JSON" : "YAML", error.msg);
  }
}

}  // namespace scanlight::io
