#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <webp/encode.h>
#include <zlib.h>

#include "io/image/decode.h"
#include "io/image/encode.h"
#include "math/scalar.h"
#include "support/files.h"

namespace scanlight::io {
namespace {

using test::fails_with;
using testing::ElementsAre;

std::vector<std::uint8_t> noise(std::size_t count) {
  std::mt19937 random(1);
  std::vector<std::uint8_t> values(count);
  for (auto& value : values) value = random();
  return values;
}

TEST(Png, RoundTripsEveryChannelCount) {
  for (const int channels : {1, 3, 4}) {
    const auto stored = noise(13 * 7 * channels);
    const Image image = decode_image(encode_png({stored.data(), 13, 7, channels, Sample::u8}));
    ASSERT_EQ(std::pair(image.width, image.height), std::pair(13, 7));
    for (int i = 0; i < 13 * 7 * 4; ++i) {
      const int channel = i % 4;
      const int expected = channel == 3 && channels < 4 ? 255 : stored[i / 4 * channels + channel % channels];
      ASSERT_EQ(image.rgba[i], expected) << channels << " channels, sample " << i;
    }
  }
}

TEST(Png, StoresSixteenBitsWithTheHighByteFirst) {
  const std::uint16_t stored[] = {0x1200, 0xFFFF};
  EXPECT_THAT(decode_image(encode_png({stored, 2, 1, 1, Sample::u16})).rgba,
              ElementsAre(0x12, 0x12, 0x12, 255, 255, 255, 255, 255));
}

TEST(Png, IgnoresAStatedGamma) {
  const std::uint8_t grey = 100;
  std::string png(as_text(encode_png({&grey, 1, 1, 1, Sample::u8})));
  std::string chunk("\0\0\0\4gAMA\0\1\x86\xA0", 12);
  const auto checksum = crc32(0, reinterpret_cast<const Bytef*>(&chunk[4]), 8);
  for (const int shift : {24, 16, 8, 0}) chunk += static_cast<char>(checksum >> shift);
  png.insert(png.find("IDAT") - 4, chunk);
  EXPECT_THAT(decode_image(std::as_bytes(std::span(png))).rgba, ElementsAre(100, 100, 100, 255));
}

TEST(Jpeg, KeepsColourAtFullResolution) {
  std::vector<Rgb8> stripes(16 * 16);
  for (std::size_t i = 0; i < stripes.size(); ++i) stripes[i] = i % 2 == 0 ? Rgb8{200, 30, 30} : Rgb8{30, 30, 200};
  const Image image = decode_image(encode_jpeg({stripes.data(), 16, 16, 3, Sample::u8}));
  for (std::size_t i = 0; i < stripes.size() * 3; ++i)
    ASSERT_NEAR(image.rgba[i / 3 * 4 + i % 3], stripes[i / 3][i % 3], 12);
}

TEST(Webp, IsNotPremultiplied) {
  const std::uint8_t stored[] = {200, 100, 50, 3};
  std::uint8_t* encoded = nullptr;
  const std::size_t size = WebPEncodeLosslessRGBA(stored, 1, 1, 4, &encoded);
  EXPECT_THAT(decode_image(std::as_bytes(std::span(encoded, size))).rgba, ElementsAre(200, 100, 50, 3));
  WebPFree(encoded);
}

TEST(DecodeImage, SaysWhyItRefuses) {
  const auto stored = noise(64 * 64);
  const Pixels pixels{stored.data(), 64, 64, 1, Sample::u8};
  for (const Bytes& whole : {encode_png(pixels), encode_jpeg(pixels)}) {
    EXPECT_THAT([&] { decode_image(std::span(whole).first(whole.size() / 2)); }, fails_with("is damaged"));
    EXPECT_THAT([&] { decode_image(whole, 4095); }, fails_with("64 x 64 pixels, more than the limit"));
  }
  EXPECT_THAT([] { decode_image({}); }, fails_with("empty"));
  EXPECT_THAT([] { decode_image(std::as_bytes(std::span("\xABKTX 20\xBB"))); }, fails_with("KTX2"));
  EXPECT_THAT([] { decode_image(std::as_bytes(std::span("text"))); }, fails_with("not PNG, JPEG or WebP"));
}

TEST(Exr, KeepsEveryValueUnderItsChannelName) {
  const test::ScratchFolder folder;
  const float stored[] = {1e-30F, kInfinity, -2.5F, 0.1F, 7, 1e30F};
  const auto channel = [&](const Pixels& pixels, const char* name) {
    Imf::InputFile file(folder.write("image.exr", encode_exr(pixels)).c_str());
    std::vector<float> values(pixels.width * pixels.height);
    Imf::FrameBuffer planes;
    planes.insert(name, Imf::Slice::Make(Imf::FLOAT, values.data(), file.header().dataWindow()));
    file.setFrameBuffer(planes);
    file.readPixels(0, pixels.height - 1);
    return values;
  };
  EXPECT_THAT(channel({stored, 3, 2, 1, Sample::f32}, "Z"), testing::ElementsAreArray(stored));
  EXPECT_THAT(channel({stored, 1, 2, 3, Sample::f32}, "R"), ElementsAre(1e-30F, 0.1F));
  EXPECT_THAT(channel({stored, 1, 2, 3, Sample::f32}, "B"), ElementsAre(-2.5F, 1e30F));
}

TEST(Npy, DescribesShapeAndType) {
  const float stored[] = {1, 2, 3, 4, 5, 6};
  const Bytes flat = encode_npy({stored, 3, 2, 1, Sample::f32});
  EXPECT_TRUE(as_text(flat).starts_with(std::string_view("\x93NUMPY\1\0\x76\0{'descr': '<f4'", 25)));
  EXPECT_THAT(as_text(flat), testing::HasSubstr("'shape': (2, 3)}"));
  ASSERT_EQ(flat.size(), 128 + sizeof stored);
  EXPECT_EQ(as_text(flat).substr(128), as_text(std::as_bytes(std::span(stored))));
  EXPECT_THAT(as_text(encode_npy({stored, 2, 1, 3, Sample::u16})), testing::HasSubstr("'shape': (1, 2, 3)}"));
}

TEST(EncodeImage, RefusesSamplesThatTheFormatCannotHold) {
  const float stored = 0;
  EXPECT_THAT([&] { encode_png({&stored, 1, 1, 1, Sample::f32}); }, fails_with("PNG cannot hold"));
  EXPECT_THAT([&] { encode_exr({&stored, 1, 1, 1, Sample::u8}); }, fails_with("EXR cannot hold"));
}

}  // namespace
}  // namespace scanlight::io
