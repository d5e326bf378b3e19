#include "server/gate.h"

#include <gmock/gmock.h>

namespace scanlight::server {
namespace {

bool admits(const std::string& listening, const std::string& host, const std::optional<std::string>& origin = {}) {
  return why_foreign({"/", host, origin}, listening).empty();
}

TEST(Gate, OnLoopbackOnlyItsNamesAreAnswered) {
  for (const char* host : {"127.0.0.1:80", "LocalHost:9000", "localhost", "[::1]:5"})
    EXPECT_TRUE(admits("127.0.0.1", host)) << host;
  for (const char* host : {"", "[", "site.test", "127.0.0.1.site.test:80", "localhost.site.test", "192.0.2.7:80"})
    EXPECT_FALSE(admits("127.0.0.1", host)) << host;
}

TEST(Gate, ElsewhereNumbersAndItsOwnNameAreAnsweredToo) {
  EXPECT_TRUE(admits("0.0.0.0", "192.0.2.7:80"));
  EXPECT_TRUE(admits("0.0.0.0", address_name("0.0.0.0") + ":80"));
  EXPECT_TRUE(admits("GPU.test", "gpu.test:80"));
  EXPECT_FALSE(admits("0.0.0.0", "site.test:80"));
  EXPECT_EQ(address_name("::1"), "[::1]");
}

TEST(Gate, AnOriginMustBeTheHost) {
  EXPECT_TRUE(admits("127.0.0.1", "localhost:80", "http://localhost:80"));
  for (const char* origin : {"http://localhost:81", "http://site.test", "null", ""})
    EXPECT_FALSE(admits("127.0.0.1", "localhost:80", origin)) << origin;
}

TEST(Gate, TokensDifferAndAnEmptyOneOpensNothing) {
  const std::string token = make_token();
  EXPECT_EQ(token.size(), 32);
  EXPECT_TRUE(is_same_token(token, token));
  EXPECT_FALSE(is_same_token(make_token(), token));
  EXPECT_FALSE(is_same_token(token.substr(1), token));
  EXPECT_FALSE(is_same_token("", ""));
}

}  // namespace
}  // namespace scanlight::server
