// What the page and the server say to each other. viewer/page/protocol.js has the fields of every message.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

namespace scanlight::server {

using Json = nlohmann::json;

/// To the page: the length of the JSON in four bytes, the JSON padded to a multiple of four, and then any data.
struct Message {
  Json head;
  std::string data;

  void append(std::span<const std::byte> bytes);
  std::string packed() const;
};

/// From the page: a JSON object with a `type`. Throws UsageError.
Json parse_request(const std::string& text);

/// For the exception that is being handled. `request` is the `id` of what caused it, or 0.
Message failure_message(std::uint64_t request);

}  // namespace scanlight::server
