// Who may use the viewer.
#pragma once

#include "server/http.h"

namespace scanlight::server {

/// 128 random bits, as text.
std::string make_token();
/// Its time does not say how much of a guess is right.
bool is_same_token(std::string_view given, std::string_view token);

/// The name by which a browser reaches a server that listens on `host`, as an address has it.
std::string address_name(const std::string& host);

/// Why a request to a server on `host` cannot have come from the viewer's own page; empty if it can. Another site could
/// point a name of its own at this machine, or ask the browser to connect here.
std::string why_foreign(const Request& request, const std::string& host);

}  // namespace scanlight::server
