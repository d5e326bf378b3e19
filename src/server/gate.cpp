#include "server/gate.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <random>

#include "io/common/text.h"

namespace scanlight::server {
namespace {

bool is_number(const std::string& name) {
  in6_addr parsed{};
  return ::inet_pton(AF_INET, name.c_str(), &parsed) == 1 || ::inet_pton(AF_INET6, name.c_str(), &parsed) == 1;
}

bool is_loopback(const std::string& name) {
  return name == "localhost" || name == "::1" || (is_number(name) && name.starts_with("127."));
}

std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return io::to_lower(name.data());
}

/// The port may be any, since a tunnel may change it.
std::string without_port(const std::string& authority) {
  return io::to_lower(authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                                 : authority.substr(0, authority.find(':')));
}

}  // namespace

std::string make_token() {
  std::random_device entropy("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

bool is_same_token(std::string_view given, std::string_view token) {
  if (given.size() != token.size() || token.empty()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < token.size(); ++i) difference |= given[i] ^ token[i];
  return difference == 0;
}

std::string address_name(const std::string& host) {
  if (host == "0.0.0.0" || host == "::") return machine_name();
  return host.find(':') == std::string::npos ? host : "[" + host + "]";
}

std::string why_foreign(const Request& request, const std::string& host) {
  const std::string name = without_port(request.host), own = io::to_lower(host);
  if (!is_loopback(name) && (is_loopback(own) || (!is_number(name) && name != own && name != machine_name())))
    return "The viewer does not go by that name. Use the address that it printed, or start it with --host NAME.";
  if (request.origin && *request.origin != "http://" + request.host && *request.origin != "https://" + request.host)
    return "The viewer does not answer other sites' pages.";
  return {};
}

}  // namespace scanlight::server
