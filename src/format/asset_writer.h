#pragma once

#include <algorithm>

#include "base/file.h"
#include "format/asset.h"

namespace scanlight {

struct NewPage {
  PageInfo info;
  int level = 0;  ///< 0 for full detail.
  Page words;
  Bytes packed;  ///< What a file stores in place of the words.
};

/// Takes the pages of an asset as they are built, and keeps them in memory or in a file.
class AssetWriter {
 public:
  virtual ~AssetWriter() = default;
  /// The work on a page that may run in parallel, before it is added.
  virtual void prepare(NewPage& /*page*/) const {}
  virtual void add(NewPage page) = 0;
  virtual std::shared_ptr<const PagedAsset> finish(AssetInfo info, Page materials) = 0;
};

std::unique_ptr<AssetWriter> write_to_memory();

/// Table order is by level, and within a level as added, so that neighbours in the table have similar bounds.
template <class Entry>
void sort_by_level(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, {}, &Entry::level);
}

}  // namespace scanlight
