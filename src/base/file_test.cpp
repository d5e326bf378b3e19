#include "base/file.h"

#include "support/files.h"

namespace scanlight::test {
namespace {

TEST(InputFile, RefusesARangePastTheEndBeforeAllocating) {
  const ScratchFolder folder;
  const InputFile file(folder.write("a.bin", "12345"));
  EXPECT_EQ(as_text(file.read(1, 3)), "234");
  EXPECT_THAT([&] { file.read(2, std::uint64_t{1} << 60); }, fails_with("cut short"));
}

TEST(InputFile, NamesAMissingFile) {
  EXPECT_THAT([] { InputFile("no/such.laz"); }, fails_with("no/such.laz: cannot be opened"));
}

TEST(OutputFile, LeavesTheOldFileAndNoLitterWithoutCommit) {
  const ScratchFolder folder;
  const auto path = folder.write("a.txt", "old");
  OutputFile(path).append("new");
  EXPECT_EQ(as_text(InputFile(path).read_all()), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace scanlight::test
