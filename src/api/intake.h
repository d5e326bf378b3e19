#pragma once

#include <deque>
#include <set>

#include "cook/cook.h"
#include "io/common/reader.h"

namespace scanlight {

io::ReadOptions read_options(const LoadSettings& settings);

/// Reads files of one kind into one asset.
class Intake final : private io::Sink {
 public:
  Intake(const Paths& files, const LoadSettings& settings, CookOptions options, std::vector<std::string> notes);

  /// About how much memory the asset's pages will take; 0 for meshes, which are in memory already.
  std::uint64_t page_bytes() const;
  std::shared_ptr<const PagedAsset> finish(AssetWriter& writer);

 private:
  void add(Points points) override;
  void add(Splats splats) override;
  void add(io::Model model) override;
  void progress(double fraction) override;

  void read(const std::filesystem::path& file, const io::ReadOptions& options);
  void merge(const std::filesystem::path& file, const io::FileFacts& facts);

  CookOptions options_;
  std::vector<std::string> excluded_;
  std::set<std::string> excluded_found_;
  std::unique_ptr<Cook<Points>> points_;
  std::unique_ptr<Cook<Splats>> splats_;
  std::deque<io::Model> models_;
  std::vector<PlacedMesh> placed_;

  AssetInfo info_;

  std::filesystem::path first_file_;
  std::size_t file_count_ = 0;
  bool has_records_ = false;  ///< The file being read has delivered some.
  bool merged_records_ = false;
  double done_ = 0, share_ = 0;  ///< Of the bytes: before the file being read, and in it.
};

}  // namespace scanlight
