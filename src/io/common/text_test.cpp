#include "io/common/text.h"

#include <cmath>

#include "support/files.h"

namespace scanlight::io {
namespace {

std::vector<std::string> lines_of(std::string_view text) {
  const test::ScratchFolder folder;
  const InputFile file(folder.write("lines.txt", text));
  LineReader reader(file);
  std::vector<std::string> lines;
  while (const auto line = reader.next()) lines.emplace_back(*line);
  EXPECT_EQ(reader.line_number(), lines.size());
  EXPECT_EQ(reader.offset(), text.size());
  return lines;
}

TEST(LineReader, TakesEveryEndingAndSkipsTheByteOrderMark) {
  EXPECT_THAT(lines_of("\xEF\xBB\xBFone\r\ntwo\r\rthree\nfour"),
              testing::ElementsAre("one", "two", "", "three", "four"));
  EXPECT_THAT(lines_of(""), testing::IsEmpty());
}

TEST(LineReader, BlocksMayEndAnywhereInALine) {
  for (std::size_t shift = 0; shift < 3; ++shift) {
    std::vector<std::string> expected(200'000, "x");
    expected.front() = std::string(shift, 'y');
    expected.back() = std::string(700'000, 'z');
    std::string text;
    for (const std::string& line : expected) text += line + "\r\n";
    EXPECT_TRUE(lines_of(text) == expected);
  }
}

TEST(LineReader, NamesTheLineAndTheWordThatIsNoNumber) {
  const test::ScratchFolder folder;
  const InputFile file(folder.write("lines.txt", "\n \t\n 1.5x 2\n"));
  LineReader reader(file);
  std::string_view line = reader.next_filled().value_or("");
  EXPECT_THAT([&] { reader.number(take_word(line)); },
              test::fails_with("lines.txt: line 3: expected a number but found \"1.5x\""));
  EXPECT_EQ(reader.integer(take_word(line)), 2);
  EXPECT_EQ(take_word(line), "");
}

TEST(ParseNumber, TakesWholeWordsOnly) {
  EXPECT_EQ(parse_number("+5000000.123456789"), 5000000.123456789);
  EXPECT_EQ(parse_number("-1,5E2", ','), -150);
  EXPECT_EQ(parse_number("1e-999"), 0);
  EXPECT_TRUE(std::isnan(parse_number("NaN").value_or(0)));
  for (const char* word : {"", "1,5", "1 ", "0x10", "-"}) EXPECT_EQ(parse_number(word), std::nullopt) << word;
  EXPECT_EQ(parse_integer("-12"), -12);
  for (const char* word : {"", "1.0", "99999999999999999999"}) EXPECT_EQ(parse_integer(word), std::nullopt) << word;
}

}  // namespace
}  // namespace scanlight::io
