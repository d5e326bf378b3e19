#pragma once

#include <string>
#include <vector>

#include "io/points/las_header.h"
#include "io/points/raw_points.h"

namespace scanlight::io::las {

/// The points of a LAS or LAZ file in blocks that any thread may decode.
class Blocks {
 public:
  /// Fails unless the file has room for all the points that it promises.
  explicit Blocks(const InputFile& file);

  const Header& header() const { return header_; }
  const std::vector<std::string>& notes() const { return notes_; }
  /// Decodes in parallel, and gives the batches in order.
  void read(const TakeBatch& take) const;

 private:
  void divide_records();
  Records records_of(const Block& block) const;

  const InputFile& file_;
  Header header_;
  std::vector<Block> blocks_;
  std::vector<std::string> notes_;
};

}  // namespace scanlight::io::las
