#include "io/image/encode.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <png.h>
#include <turbojpeg.h>
#include <zlib.h>

#include <memory>
#include <string>

#include "base/fail.h"

namespace scanlight::io {
namespace {

const char* name_of(Sample type) { return type == Sample::u8 ? "uint8" : type == Sample::u16 ? "uint16" : "float32"; }

void require_picture(const Pixels& pixels, std::string_view format, bool type_fits) {
  if (!type_fits || pixels.width < 1 || pixels.height < 1 ||
      (pixels.channels != 1 && pixels.channels != 3 && pixels.channels != 4)) {
    fail_usage("{} cannot hold {} x {} pixels of {} {} values. Write .npy instead.", format, pixels.width,
               pixels.height, pixels.channels, name_of(pixels.type));
  }
}

void append(Bytes& bytes, const void* data, std::size_t count) {
  const auto* first = static_cast<const std::byte*>(data);
  bytes.insert(bytes.end(), first, first + count);
}

Bytes jpeg_of(const Pixels& pixels, int quality, TJSAMP color_sampling) {
  require_picture(pixels, "JPEG", pixels.type == Sample::u8);
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tjhandle jpeg = encoder.get();
  tj3Set(jpeg, TJPARAM_QUALITY, quality);
  tj3Set(jpeg, TJPARAM_SUBSAMP, pixels.channels == 1 ? TJSAMP_GRAY : color_sampling);
  const int layout = pixels.channels == 1 ? TJPF_GRAY : pixels.channels == 3 ? TJPF_RGB : TJPF_RGBX;

  unsigned char* data = nullptr;
  std::size_t size = 0;
  const int status = tj3Compress8(jpeg, static_cast<const unsigned char*>(pixels.data), pixels.width, 0, pixels.height,
                                  layout, &data, &size);
  const std::unique_ptr<void, decltype(&tj3Free)> owner(data, tj3Free);
  if (status != 0) fail("The JPEG image cannot be encoded ({}).", tj3GetErrorStr(jpeg));
  Bytes bytes;
  append(bytes, data, size);
  return bytes;
}

}  // namespace

Bytes encode_png(const Pixels& pixels) {
  require_picture(pixels, "PNG", pixels.type != Sample::f32);
  struct Encoder {
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, png_const_charp reason) { fail("The PNG image cannot be encoded ({}).", reason); }, nullptr);
    png_infop info = png_create_info_struct(png);
    ~Encoder() { png_destroy_write_struct(&png, &info); }
  } const encoder;
  png_structp png = encoder.png;

  Bytes bytes;
  const auto write = [](png_structp self, png_bytep data, std::size_t count) {
    append(*static_cast<Bytes*>(png_get_io_ptr(self)), data, count);
  };
  png_set_write_fn(png, &bytes, write, [](png_structp) {});
  // Trying every filter and searching for matches take most of libpng's time, and gain little on rendered pictures.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_strategy(png, Z_RLE);
  png_set_compression_buffer_size(png, 1 << 18);

  const int color_type = pixels.channels == 1   ? PNG_COLOR_TYPE_GRAY
                         : pixels.channels == 3 ? PNG_COLOR_TYPE_RGB
                                                : PNG_COLOR_TYPE_RGB_ALPHA;
  png_set_IHDR(png, encoder.info, pixels.width, pixels.height, static_cast<int>(8 * pixels.sample_bytes()), color_type,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  png_write_info(png, encoder.info);
  png_set_swap(png);  // 16-bit samples are stored big-endian.
  for (int y = 0; y < pixels.height; ++y) {
    png_write_row(png, static_cast<png_const_bytep>(pixels.data) + y * pixels.row_bytes());
  }
  png_write_end(png, nullptr);
  return bytes;
}

Bytes encode_jpeg(const Pixels& pixels) { return jpeg_of(pixels, 95, TJSAMP_444); }
Bytes encode_small_jpeg(const Pixels& pixels) { return jpeg_of(pixels, 80, TJSAMP_420); }

Bytes encode_exr(const Pixels& pixels) {
  require_picture(pixels, "EXR", pixels.type == Sample::f32);
  Imf::Header header(pixels.width, pixels.height);
  header.compression() = Imf::ZIP_COMPRESSION;
  header.zipCompressionLevel() = 1;
  Imf::FrameBuffer planes;
  for (int channel = 0; channel < pixels.channels; ++channel) {
    const std::string name(1, pixels.channels == 1 ? 'Z' : "RGBA"[channel]);
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    planes.insert(name, Imf::Slice::Make(Imf::FLOAT, static_cast<const float*>(pixels.data) + channel,
                                         header.dataWindow(), pixels.channels * sizeof(float), pixels.row_bytes()));
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header);  // Its destructor completes the table of rows.
    file.setFrameBuffer(planes);
    file.writePixels(pixels.height);
  }
  const std::string encoded = stream.str();
  Bytes bytes;
  append(bytes, encoded.data(), encoded.size());
  return bytes;
}

Bytes encode_npy(const Pixels& pixels) {
  const std::string description =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}, {}{})}}",
                  pixels.type == Sample::f32 ? 'f' : 'u', pixels.sample_bytes(), pixels.height, pixels.width,
                  pixels.channels == 1 ? "" : fmt::format(", {}", pixels.channels));
  // Magic, version 1.0, and the length of the text, which is padded so that the data starts at byte 128.
  const std::string header = fmt::format("\x93NUMPY{:c}{:c}{:c}{:c}{:<117}\n", 1, 0, 118, 0, description);
  Bytes bytes;
  append(bytes, header.data(), header.size());
  append(bytes, pixels.data, pixels.row_bytes() * pixels.height);
  return bytes;
}

}  // namespace scanlight::io
