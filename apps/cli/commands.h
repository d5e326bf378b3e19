#pragma once

#include <scanlight/scanlight.h>

#include <utility>

namespace scanlight::cli {

/// The settings of one group that the command line gives. They are kept as text, to apply over a scene file's.
template <class Group>
struct Given {
  std::vector<std::pair<std::string, std::string>> texts;

  Group over(Group group = {}) const {
    for (const auto& [name, text] : texts) set(group, name, text);
    return group;
  }
};

struct Arguments {
  Paths inputs;
  std::filesystem::path output, depth, normals, labels, filled, stats;
  bool json = false, quiet = false;
  Given<Resources> resources;
  Given<LoadSettings> load;
  Given<Settings> settings;
  Given<Shot> shot;
};

void run_info(const Arguments& arguments);
void run_import(const Arguments& arguments);
void run_export(const Arguments& arguments);
void run_render(const Arguments& arguments);

}  // namespace scanlight::cli
