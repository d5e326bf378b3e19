#include "format/asset_writer.h"

namespace scanlight {
namespace {

class MemoryWriter final : public AssetWriter {
 public:
  void add(NewPage page) override { pages_.push_back(std::move(page)); }

  std::shared_ptr<const PagedAsset> finish(AssetInfo info, Page materials) override {
    sort_by_level(pages_);
    std::vector<PageInfo> table;
    std::vector<std::shared_ptr<const Page>> contents;
    for (NewPage& page : pages_) {
      table.push_back(page.info);
      contents.push_back(std::make_shared<const Page>(std::move(page.words)));
    }
    return std::make_shared<const PagedAsset>(
        std::move(info), std::move(table),
        [contents = std::move(contents)](std::uint32_t page) { return contents[page]; }, std::move(materials));
  }

 private:
  std::vector<NewPage> pages_;
};

}  // namespace

std::unique_ptr<AssetWriter> write_to_memory() { return std::make_unique<MemoryWriter>(); }

}  // namespace scanlight
