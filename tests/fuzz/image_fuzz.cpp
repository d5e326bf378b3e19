#include "fuzz/harness.h"
#include "io/image/decode.h"

SCANLIGHT_FUZZ(bytes) {
  try {
    const scanlight::Image image = scanlight::io::decode_image(bytes, 1 << 20);
    if (image.rgba.empty() || image.rgba.size() != std::size_t{4} * image.width * image.height) std::abort();
  } catch (const scanlight::Error&) {
    return;
  }
}
