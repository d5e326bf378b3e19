#pragma once

#include <span>
#include <string_view>

namespace scanlight::server {

struct PageFile {
  std::string_view name, text;
};

/// Those of viewer/page/, which the build embeds.
std::span<const PageFile> page_files();

}  // namespace scanlight::server
