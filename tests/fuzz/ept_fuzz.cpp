#include <algorithm>

#include "fuzz/harness.h"
#include "io/points/ept.h"

// The input is ept.json, the root page of the hierarchy and the root tile, with a zero byte after each of the first
// two.
SCANLIGHT_FUZZ(bytes) {
  const auto take_part = [&] {
    const auto part = std::span(bytes.begin(), std::ranges::find(bytes, std::byte{}));
    bytes = bytes.subspan(std::min(part.size() + 1, bytes.size()));
    return part;
  };
  const auto description = take_part();
  scanlight::fuzz::write("ept-hierarchy/0-0-0-0.json", take_part());
  for (const char* name : {"ept-data/0-0-0-0.laz", "ept-data/0-0-0-0.bin", "ept-data/0-0-0-0.zst"}) {
    scanlight::fuzz::write(name, bytes);
  }
  scanlight::fuzz::read(scanlight::io::read_ept, "ept.json", description);
}
