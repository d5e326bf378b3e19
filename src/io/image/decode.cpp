#include "io/image/decode.h"

#include <png.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "base/file.h"

namespace scanlight::io {
namespace {

using namespace std::string_view_literals;

[[noreturn]] void fail_damaged(std::string_view format, std::string_view reason) {
  fail("the {} image is damaged ({}). Copy or export it again.", format, reason);
}

Image allocate(std::uint32_t width, std::uint32_t height, std::uint64_t max_pixels) {
  const std::uint64_t pixels = std::uint64_t{width} * height;
  if (pixels > max_pixels) {
    fail("the image has {} x {} pixels, more than the limit of {}. Scale it down.", width, height, max_pixels);
  }
  return {static_cast<int>(width), static_cast<int>(height), std::vector<std::uint8_t>(pixels * 4)};
}

const std::uint8_t* unsigned_bytes(std::span<const std::byte> bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

// libpng's one-call interface would apply the file's gamma, so the steps are spelled out.
Image decode_png(std::span<const std::byte> bytes, std::uint64_t max_pixels) {
  struct Decoder {
    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, png_const_charp reason) { fail_damaged("PNG", reason); },
        [](png_structp, png_const_charp) {});
    png_infop info = png_create_info_struct(png);
    ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
  } const decoder;
  png_structp png = decoder.png;

  png_set_read_fn(png, &bytes, [](png_structp self, png_bytep out, std::size_t count) {
    auto& rest = *static_cast<std::span<const std::byte>*>(png_get_io_ptr(self));
    if (count > rest.size()) png_error(self, "it is cut short");
    std::memcpy(out, rest.data(), count);
    rest = rest.subspan(count);
  });
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Skips text, profiles and the like.
  png_read_info(png, decoder.info);
  Image image = allocate(png_get_image_width(png, decoder.info), png_get_image_height(png, decoder.info), max_pixels);

  png_set_expand(png);
  png_set_scale_16(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, decoder.info);
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t y = 0; std::cmp_less(y, image.height); ++y) {
      png_read_row(png, &image.rgba[y * image.width * 4], nullptr);
    }
  }
  return image;
}

Image decode_jpeg(std::span<const std::byte> bytes, std::uint64_t max_pixels) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  tjhandle jpeg = decoder.get();
  // Cameras leave harmless oddities that count as warnings. A file that is cut short does too, but would turn grey.
  const auto check = [&](int status) {
    if (status == 0) return;
    const std::string_view reason = tj3GetErrorStr(jpeg);
    if (tj3GetErrorCode(jpeg) == TJERR_FATAL || reason.find("remature end") != std::string_view::npos) {
      fail_damaged("JPEG", reason);
    }
  };
  tj3Set(jpeg, TJPARAM_SCANLIMIT, 500);  // Real files have about ten scans, and each is a pass over the image.
  check(tj3DecompressHeader(jpeg, unsigned_bytes(bytes), bytes.size()));
  if (tj3Get(jpeg, TJPARAM_JPEGWIDTH) <= 0) fail_damaged("JPEG", "it has no pixels");
  Image image = allocate(tj3Get(jpeg, TJPARAM_JPEGWIDTH), tj3Get(jpeg, TJPARAM_JPEGHEIGHT), max_pixels);
  check(tj3Decompress8(jpeg, unsigned_bytes(bytes), bytes.size(), image.rgba.data(), 0, TJPF_RGBA));
  return image;
}

Image decode_webp(std::span<const std::byte> bytes, std::uint64_t max_pixels) {
  int width = 0;
  int height = 0;
  if (WebPGetInfo(unsigned_bytes(bytes), bytes.size(), &width, &height) == 0) fail_damaged("WebP", "bad header");
  Image image = allocate(width, height, max_pixels);
  if (WebPDecodeRGBAInto(unsigned_bytes(bytes), bytes.size(), image.rgba.data(), image.rgba.size(), width * 4) ==
      nullptr) {
    fail_damaged("WebP", "its pixels cannot be decoded");
  }
  return image;
}

struct Signature {
  std::string_view name;
  std::size_t offset;
  std::string_view magic;
  Image (*decode)(std::span<const std::byte>, std::uint64_t) = nullptr;
};

constexpr Signature kSignatures[] = {{"PNG", 0, "\x89PNG", decode_png},
                                     {"JPEG", 0, "\xFF\xD8\xFF", decode_jpeg},
                                     {"WebP", 8, "WEBP", decode_webp},
                                     {"KTX2", 1, "KTX 20"},
                                     {"KTX", 1, "KTX 11"},
                                     {"DDS", 0, "DDS "},
                                     {"AVIF", 4, "ftypavif"},
                                     {"GIF", 0, "GIF8"},
                                     {"TIFF", 0, "II*\0"sv},
                                     {"TIFF", 0, "MM\0*"sv},
                                     {"OpenEXR", 0, "v/1\x01"},
                                     {"BMP", 0, "BM"}};

}  // namespace

Image decode_image(std::span<const std::byte> bytes, std::uint64_t max_pixels) {
  if (bytes.empty()) fail("the image is empty. Copy or export it again.");
  for (const auto& [name, offset, magic, decode] : kSignatures) {
    if (bytes.size() < offset || !as_text(bytes).substr(offset).starts_with(magic)) continue;
    if (decode == nullptr) fail("the image is {}, which is not read. Convert it to PNG, JPEG or WebP.", name);
    return decode(bytes, max_pixels);
  }
  fail("the image is not PNG, JPEG or WebP. Convert it to one of those.");
}

}  // namespace scanlight::io
