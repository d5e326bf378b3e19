#include "io/splats/byte_stream.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <climits>

#include "base/fail.h"

namespace scanlight::io {
namespace {

constexpr std::uint64_t kBlockBytes = 128 << 10;

class PlainStream final : public ByteStream {
 public:
  PlainStream(const ByteSource& source, std::uint64_t begin, std::uint64_t end) : ByteStream(source, begin, end) {}

  std::unique_ptr<ByteStream> fork() override { return std::make_unique<PlainStream>(*this); }

 private:
  bool decode(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    const std::size_t count = std::min(in.size(), out.size());
    std::ranges::copy(in.first(count), out.begin());
    in = in.subspan(count);
    out = out.subspan(count);
    return in.empty() && !has_unread_blocks();
  }
};

class GzipStream final : public ByteStream {
 public:
  GzipStream(const ByteSource& source, std::uint64_t begin, std::uint64_t end) : ByteStream(source, begin, end) {
    if (inflateInit2(&state_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  GzipStream(GzipStream& other) : ByteStream(other) {
    if (inflateCopy(&state_, &other.state_) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&state_); }

  std::unique_ptr<ByteStream> fork() override { return std::make_unique<GzipStream>(*this); }

 private:
  bool decode(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    state_.next_in = reinterpret_cast<const Bytef*>(in.data());
    state_.avail_in = in.size();
    state_.next_out = reinterpret_cast<Bytef*>(out.data());
    const uInt room = std::min<std::size_t>(out.size(), UINT_MAX);
    state_.avail_out = room;
    const int status = inflate(&state_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      fail_damaged(state_.msg != nullptr ? state_.msg : zError(status));
    }
    in = in.last(state_.avail_in);
    out = out.subspan(room - state_.avail_out);
    return status == Z_STREAM_END;
  }

  z_stream state_{};
};

class ZstdStream final : public ByteStream {
 public:
  ZstdStream(const ByteSource& source, std::uint64_t begin, std::uint64_t end) : ByteStream(source, begin, end) {}

  std::unique_ptr<ByteStream> fork() override { return nullptr; }

 private:
  bool decode(std::span<const std::byte>& in, std::span<std::byte>& out) override {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state_.get(), &output, &input);
    if (ZSTD_isError(status) != 0) fail_damaged(ZSTD_getErrorName(status));
    in = in.subspan(input.pos);
    out = out.subspan(output.pos);
    return status == 0 && in.empty() && !has_unread_blocks();  // Another frame may follow.
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<ByteStream> ByteStream::open(const ByteSource& source, Codec codec, std::uint64_t begin,
                                             std::uint64_t end) {
  if (codec == Codec::gzip) return std::make_unique<GzipStream>(source, begin, end);
  if (codec == Codec::zstd) return std::make_unique<ZstdStream>(source, begin, end);
  return std::make_unique<PlainStream>(source, begin, end);
}

void ByteStream::fail_damaged(std::string_view reason) const {
  fail_in(source_.name, "is damaged near byte {}: {}. Copy or export it again.", offset_ - (block_.size() - used_),
          reason);
}

std::size_t ByteStream::fill(std::span<std::byte> out) {
  const std::size_t wanted = out.size();
  while (!out.empty() && !ended_) {
    if (used_ == block_.size() && has_unread_blocks()) {
      block_.resize(std::min(kBlockBytes, end_ - offset_));
      source_.read(offset_, block_);
      offset_ += block_.size();
      used_ = 0;
    }
    std::span<const std::byte> in = std::span(block_).subspan(used_);
    const std::size_t pending = in.size() + out.size();
    ended_ = decode(in, out);
    used_ = block_.size() - in.size();
    if (!ended_ && in.size() + out.size() == pending) fail_damaged("it is cut short");
  }
  return wanted - out.size();
}

void ByteStream::read(std::span<std::byte> out) {
  if (fill(out) < out.size()) fail_damaged("it is cut short of what its header promises");
}

void ByteStream::skip(std::uint64_t count) {
  Bytes discarded;
  for (; count > 0; count -= discarded.size()) {
    discarded.resize(std::min(kBlockBytes, count));
    read(discarded);
  }
}

Bytes ByteStream::read_rest(std::size_t max_count) {
  Bytes rest(max_count + 1);
  rest.resize(fill(rest));
  if (rest.size() > max_count) fail_damaged("it holds more than its header promises");
  return rest;
}

}  // namespace scanlight::io
