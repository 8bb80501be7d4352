#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <spillway/hadoop_codec.h>

#include "codecs/decoder.h"
#include "codecs/encoder.h"
#include "codecs/hadoop_decompress.h"

namespace spillway {
namespace {

using detail::Decoder;
using detail::Encoder;

struct CodecKind {
  std::string_view class_name;
  std::string_view extension;
  std::unique_ptr<Decoder> (*make_decoder)();
  std::unique_ptr<Encoder> (*make_encoder)();
};

// In the order of the enumeration.
constexpr auto kCodecKinds = std::to_array<CodecKind>({
    {"org.apache.hadoop.io.compress.DefaultCodec", ".deflate", detail::MakeZlibDecoder,
     detail::MakeZlibEncoder},
    {"org.apache.hadoop.io.compress.GzipCodec", ".gz", detail::MakeGzipDecoder,
     detail::MakeGzipEncoder},
    {"org.apache.hadoop.io.compress.BZip2Codec", ".bz2", detail::MakeBzip2Decoder,
     detail::MakeBzip2Encoder},
    {"org.apache.hadoop.io.compress.SnappyCodec", ".snappy", detail::MakeHadoopSnappyDecoder,
     detail::MakeHadoopSnappyEncoder},
    {"org.apache.hadoop.io.compress.Lz4Codec", ".lz4", detail::MakeHadoopLz4Decoder,
     detail::MakeHadoopLz4Encoder},
    {"org.apache.hadoop.io.compress.ZStandardCodec", ".zst", detail::MakeZstdDecoder,
     detail::MakeZstdEncoder},
});

const CodecKind& KindOf(HadoopCodec codec) {
  return kCodecKinds.at(static_cast<std::size_t>(codec));
}

// Each value of a SequenceFile may be compressed alone, so a thread keeps what it has made.
template <class Coder>
std::unique_ptr<Coder>& ThreadsOwn(HadoopCodec codec, std::unique_ptr<Coder> (*make)()) {
  thread_local std::array<std::unique_ptr<Coder>, kCodecKinds.size()> coders;
  std::unique_ptr<Coder>& coder = coders[static_cast<std::size_t>(codec)];
  if (!coder) coder = make();
  return coder;
}

}  // namespace

std::optional<HadoopCodec> FindHadoopCodec(std::string_view class_name) {
  if (class_name == "org.apache.hadoop.io.compress.DeflateCodec") return HadoopCodec::kDeflate;
  const auto* const found = std::ranges::find(kCodecKinds, class_name, &CodecKind::class_name);
  if (found == kCodecKinds.end()) return std::nullopt;
  return static_cast<HadoopCodec>(found - kCodecKinds.begin());
}

std::string_view ClassName(HadoopCodec codec) { return KindOf(codec).class_name; }

std::string_view Extension(HadoopCodec codec) { return KindOf(codec).extension; }

void Compress(HadoopCodec codec, std::string_view bytes, ByteBuffer& out) {
  ThreadsOwn(codec, KindOf(codec).make_encoder)->Encode(bytes, out);
}

bool detail::Decompress(HadoopCodec codec, std::string_view bytes, std::size_t most_bytes,
                        ByteBuffer& out) {
  using Status = Decoder::Status;
  constexpr std::size_t kRoomBytes = 256 << 10;
  std::unique_ptr<Decoder>& kept = ThreadsOwn(codec, KindOf(codec).make_decoder);
  // One that stops within a member is of no further use.
  std::unique_ptr<Decoder> decoder = std::move(kept);
  int fruitless_calls = 0;
  for (Status status = Status::kEnd; status != Status::kEnd || !bytes.empty();) {
    if (status == Status::kEnd) decoder->Begin(bytes);
    const std::size_t offered = bytes.size();
    std::span room(out.Reserve(kRoomBytes), kRoomBytes);
    status = decoder->Decode(bytes, room);
    out.SetEnd(room.data());
    if (out.size() > most_bytes) return true;
    // One call may do no more than find that there is nothing to flush.
    fruitless_calls =
        bytes.size() == offered && room.size() == kRoomBytes ? fruitless_calls + 1 : 0;
    if ((status != Status::kMore && status != Status::kEnd) || fruitless_calls > 2) return false;
  }
  kept = std::move(decoder);
  return true;
}

}  // namespace spillway
