#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>

namespace scanlight::io {

/// The documents of a YAML or JSON file, however its text was saved. `what` names the kind of file, for messages.
std::vector<YAML::Node> read_yaml(const std::filesystem::path& path, std::string_view what);

}  // namespace scanlight::io
