#include "io/common/sibling.h"

#include "support/files.h"

namespace scanlight::io {
namespace {

namespace fs = std::filesystem;

class Sibling : public testing::Test {
 protected:
  /// The contents of the file that is found.
  std::string find(const std::string& name) {
    const auto found = find_sibling(model, name);
    return found ? std::string(as_text(InputFile(*found).read_all())) : "nothing";
  }

  test::ScratchFolder folder;
  fs::path model = folder.write("source/model.obj", "");
};

TEST_F(Sibling, FindsNamesAsOtherComputersWriteThem) {
  folder.write("source/Maps/Old Oak.png", "oak");
  folder.write("source/tile.png", "tile");
  folder.write("Textures/roof.png", "roof");
  EXPECT_EQ(find(".\\maps\\OLD OAK.PNG"), "oak");
  EXPECT_EQ(find("D:\\work\\maps\\old oak.png"), "oak");
  EXPECT_EQ(find("/home/ada/tile.png"), "tile");
  EXPECT_EQ(find("file:///C:/work/tile.png"), "tile");
  EXPECT_EQ(find("../Textures/roof.png"), "roof");
  EXPECT_EQ(find("roof.png"), "roof");
  EXPECT_EQ(find("Maps"), "nothing");
  EXPECT_EQ(find(""), "nothing");
}

TEST_F(Sibling, PrefersTheExactPath) {
  for (const char* name : {"a/x.png", "a/X.png", "x.png"}) folder.write(fs::path("source") / name, name);
  for (const char* name : {"a/x.png", "a/X.png", "x.png"}) EXPECT_EQ(find(name), name);
}

TEST_F(Sibling, StaysNearTheModel) {
  const fs::path outside = folder.write("private/photo.png", "private");
  folder.write("source/.keys/key", "private");
  fs::create_symlink(outside, folder / "source/link.png");
  fs::create_directory_symlink(outside.parent_path(), folder / "textures");
  folder.write("source/tile.png", "tile");
  for (const char* name : {outside.c_str(), "../private/photo.png", "link.png", "../textures/photo.png", ".keys/key",
                           "https://example.invalid/tile.png"}) {
    EXPECT_EQ(find(name), "nothing") << name;
  }
  EXPECT_THAT([&] { require_sibling(model, "link.png"); }, test::fails_with("model.obj: needs \"link.png\""));
}

TEST_F(Sibling, FollowsLinksIntoTheStoreThatHoldsTheModel) {
  model = folder / "source/linked.gltf";
  fs::create_symlink(folder.write("blobs/1", ""), model);
  fs::create_symlink(folder.write("blobs/2", "buffer"), folder / "source/data.bin");
  EXPECT_EQ(find("data.bin"), "buffer");
}

}  // namespace
}  // namespace scanlight::io
