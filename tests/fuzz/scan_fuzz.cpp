// Checksums would stop nearly every mutation of a whole file, so this feeds the decoders behind them.

#include <zstd.h>

#include "format/info_codec.h"
#include "format/page_codec.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace scanlight;
  const std::span bytes = std::as_bytes(std::span(data, size));
  decode_info(as_text(bytes));
  if (size < sizeof(Cluster) + 4) return 0;

  const std::span payload = bytes.subspan(4, (size - 4) / sizeof(Word) * sizeof(Word));
  Bytes packed(ZSTD_compressBound(payload.size()));
  packed.resize(ZSTD_compress(packed.data(), packed.size(), payload.data(), payload.size(), -20));
  unpack_materials(packed, data[0] % 3);
  const AssetInfo asset{.kind = static_cast<Kind>(data[1] % 3), .attributes = data[2], .material_count = 2};
  const Box<std::int64_t> anywhere{Box<std::int64_t>().high, Box<std::int64_t>().low};
  const auto clusters = min<std::uint32_t>(data[3] % 4 + 1, payload.size() / sizeof(Cluster));
  const PageInfo info{{.box = anywhere}, clusters, static_cast<std::uint32_t>(payload.size() / sizeof(Word))};
  const std::optional<Page> page = unpack_page(packed, info, asset);
  if (page && unpack_page(pack_page(*page, clusters), info, asset) != page) __builtin_trap();
  return 0;
}
