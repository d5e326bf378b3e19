#include <numeric>

#include "fuzz/harness.h"
#include "io/image/encode.h"
#include "io/splats/sog.h"

// The input is an archive or a description. A description finds two valid images beside it, "a" of 16 x 16 pixels and
// a palette "b", and a part "c" for an index to name, so that mutations reach the decoding of splats.
SCANLIGHT_FUZZ(bytes) {
  using namespace scanlight;
  [[maybe_unused]] static const bool has_siblings = [] {
    std::vector<std::uint8_t> samples(16 * 16 * 4);
    std::iota(samples.begin(), samples.end(), 0);
    fuzz::write("a", io::encode_png({samples.data(), 16, 16, 4, io::Sample::u8}));
    fuzz::write("b", io::encode_png({samples.data(), 192, 1, 4, io::Sample::u8}));
    constexpr std::string_view kPart = R"({"version": 2, "count": 200, "quats": {"files": ["a"]},
        "means": {"mins": [0, 0, 0], "maxs": [1, 1, 1], "files": ["a", "a"]},
        "scales": {"codebook": [0], "files": ["a"]}, "sh0": {"codebook": [0], "files": ["a"]}})";
    fuzz::write("c", std::as_bytes(std::span(kPart)));
    return true;
  }();
  fuzz::read(io::read_sog, "input.sog", bytes);
}
