// What the map side sees of any input.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/files.h>
#include <spillway/framing.h>

namespace spillway::detail {

// How long a thread waits for another before it checks whether the job has failed.
inline constexpr std::chrono::milliseconds kCancelCheckInterval(20);

// A piece of input, read by one thread. Reading throws Error if the input is bad.
class Split {
 public:
  explicit Split(std::uint64_t number) : number_(number) {}
  virtual ~Split() = default;

  // Rises in input order, with gaps.
  std::uint64_t number() const { return number_; }
  // How many splits its source handed out before it.
  std::uint64_t sequence() const { return sequence_; }

  // False at the end, once the input is known not to have changed.
  virtual bool NextBlock(Block& block) = 0;
  // How much of the source's size() a block stands for.
  virtual std::uint64_t InputBytes(const Block& block) const { return block.bytes.size(); }
  // Starts again, for another attempt.
  virtual void Rewind() = 0;
  // Throws if the input has changed, which would explain a mapper's failure.
  virtual void CheckUnchanged() const {}

 private:
  friend class SplitSource;

  std::uint64_t number_;
  std::uint64_t sequence_ = 0;
};

struct SplitSettings {
  std::uint64_t split_bytes = 0;
  std::size_t block_bytes = 0;
  std::size_t max_record_bytes = 0;
  // Mapped input is released once this much has been read, as each release interrupts all cores.
  std::uint64_t release_bytes = 0;
  // A file has splits of its own, the last up to a tenth larger; a compressed file has one.
  bool by_file = false;
  bool refuses_pipes = false;
  ReadMethod method = ReadMethod::kMmap;
  bool in_input_order = false;  // Otherwise largest first.
  // The numbers that the splits may take.
  std::uint64_t first_number = 0;
  std::uint64_t number_count = 0;
  // Called while waiting for input; throws to give up.
  std::function<void()> check_cancelled = [] {};

  // The most threads that read at once, and so the most decoders.
  std::size_t workers = 1;
  // For blocks of streams that are read before their turn.
  std::uint64_t read_ahead_bytes = 0;
  std::uint64_t max_decoder_bytes = std::numeric_limits<std::uint64_t>::max();
  // Hears of each change in the memory of a decoder, from any thread.
  std::function<void(std::int64_t)> count_decoder_bytes = [](std::int64_t) {};

  // The longest record, with its delimiter.
  std::size_t max_block_bytes() const { return max_record_bytes + Framing::kMaxDelimiterBytes; }
};

struct InputSize {
  // Enough for xz -6, zstd -19 and any gzip, bzip2 or LZ4.
  static constexpr std::uint64_t kUsualDecoderBytes = 9 << 20;

  std::uint64_t bytes = 0;
  bool is_exact = true;  // Streams add to it.
  // How many streams may be read side by side, and what the largest decoder is expected to need.
  std::size_t streams = 0;
  std::uint64_t decoder_bytes = 0;

  // Inputs are read one after another.
  InputSize Plus(const InputSize& more) const {
    return {bytes + more.bytes, is_exact && more.is_exact, std::max(streams, more.streams),
            std::max(decoder_bytes, more.decoder_bytes)};
  }
};

class SplitSource {
 public:
  virtual ~SplitSource() = default;

  virtual InputSize size() const = 0;
  // Cuts the input into splits, and returns how many numbers they may use.
  virtual std::uint64_t Plan(const SplitSettings& settings) = 0;
  // Null once all splits are handed out. The split may keep its bytes in `scratch`. After Plan,
  // any threads may call this at once, and it may wait for one of the others.
  std::unique_ptr<Split> Next(ByteBuffer& scratch);
  // Call once Next has returned null.
  std::uint64_t split_count() const { return handed_out_; }

 protected:
  using Lock = std::unique_lock<std::mutex>;

 private:
  // As Next. It must release the lock while it does anything slow.
  virtual std::unique_ptr<Split> Claim(ByteBuffer& scratch, Lock& lock) = 0;

  std::mutex mutex_;
  std::uint64_t handed_out_ = 0;
};

[[noreturn]] void ThrowRecordTooLarge(std::string_view what, std::size_t max_record_bytes);
[[noreturn]] void ThrowRecordTooLarge(std::string_view file, std::uint64_t offset,
                                      std::size_t max_record_bytes);
// For a record whose first `bytes` pass the limit. Throws that error unless quotes are the cause,
// which the format's parser can explain better.
void RequireOpenQuotes(const Framing& framing, std::string_view bytes, std::string_view file,
                       std::uint64_t offset, const SplitSettings& settings);

}  // namespace spillway::detail
