#include "server/message.h"

#include "base/fail.h"
#include "base/file.h"

namespace scanlight::server {

void Message::append(std::span<const std::byte> bytes) { data += as_text(bytes); }

std::string Message::packed() const {
  std::string text = head.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.append(-text.size() % 4, ' ');
  const auto length = static_cast<std::uint32_t>(text.size());
  return std::string(as_text(std::as_bytes(std::span(&length, 1)))) + text + data;
}

Json parse_request(const std::string& text) {
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 8) fail_usage("a message is nested too deeply.");
    return true;
  };
  Json request = Json::parse(text, shallow, false);
  if (!request.is_object() || !request["type"].is_string() || !request.value("id", Json(0U)).is_number_unsigned())
    fail_usage("a message must be a JSON object with a type, and any id a whole number.");
  return request;
}

Message failure_message(std::uint64_t request) {
  std::string text;
  try {
    throw;
  } catch (const Json::exception& error) {
    text = fmt::format("a message is malformed ({}).", error.what());
  } catch (const std::bad_alloc&) {
    text = "out of memory. Lower supersample, or make the window smaller.";
  } catch (const std::exception& error) {
    text = error.what();
  }
  return {{{"type", "error"}, {"id", request}, {"text", text}}};
}

}  // namespace scanlight::server
