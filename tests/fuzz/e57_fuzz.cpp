#include "fuzz/harness.h"
#include "io/points/e57.h"
#include "io/points/slot.h"

namespace {

/// Gives each page the CRC-32C of its contents, without which no change would get past the first check.
void repair_checksums(std::span<std::byte> file) {
  constexpr scanlight::io::Slot<std::uint32_t> kChecksum{1020};
  for (; file.size() >= kChecksum.end(); file = file.subspan(kChecksum.end())) {
    std::uint32_t crc = ~0U;
    for (const std::byte byte : file.first(kChecksum.offset)) {
      crc ^= std::to_integer<std::uint32_t>(byte);
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0x82F63B78;
    }
    kChecksum.put(file.data(), __builtin_bswap32(~crc));
  }
}

}  // namespace

// Malformed XML leaks a few bytes of Xerces's memory inside E57Format. The name is the sanitizer's.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() {
  return "leak:libxerces-c";
}

SCANLIGHT_FUZZ(bytes) {
  scanlight::Bytes file(bytes.begin(), bytes.end());
  repair_checksums(file);
  scanlight::fuzz::read(scanlight::io::read_e57, "input.e57", file);
}
