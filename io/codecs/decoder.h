#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace spillway::detail {

// Decompresses one member (a gzip member, a frame, a bzip2 or xz stream) after another. Use from
// one thread at a time.
class Decoder {
 public:
  enum class Status : std::uint8_t { kMore, kEnd, kCorrupt, kBadChecksum };

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Call before each member, with its first bytes.
  virtual void Begin(std::string_view head) = 0;
  // Takes from the front of `in` and fills the front of `out`, and drops those parts of both.
  // Nothing is taken past the member's end. What comes out before a fault is still delivered.
  virtual Status Decode(std::string_view& in, std::span<char>& out) = 0;
  // What the member needs, once its header is decoded. It is touched only as output is made.
  virtual std::uint64_t memory_bytes() const = 0;
};

std::unique_ptr<Decoder> MakeGzipDecoder();
std::unique_ptr<Decoder> MakeZstdDecoder();
std::unique_ptr<Decoder> MakeBzip2Decoder();
std::unique_ptr<Decoder> MakeXzDecoder();
std::unique_ptr<Decoder> MakeLz4Decoder();
std::unique_ptr<Decoder> MakeZlibDecoder();
std::unique_ptr<Decoder> MakeHadoopSnappyDecoder();
std::unique_ptr<Decoder> MakeHadoopLz4Decoder();
// For the frames that zstd and LZ4 both pass over.
std::unique_ptr<Decoder> MakeSkippableFrameDecoder();

// Makes one call of a library whose stream has zlib's four fields, and returns its result.
template <class Stream, class Call>
auto Advance(Stream& stream, std::string_view& in, std::span<char>& out, Call call) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
  stream.avail_in = static_cast<decltype(stream.avail_in)>(in.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<decltype(stream.avail_out)>(out.size());
  const auto result = call();
  // On corrupt data ISA-L may count more input as taken than there was.
  in.remove_prefix(in.size() - (stream.avail_in <= in.size() ? stream.avail_in : 0));
  out = out.last(stream.avail_out);
  return result;
}

}  // namespace spillway::detail
