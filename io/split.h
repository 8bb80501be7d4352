// What the map side sees of any input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/files.h>
#include <spillway/framing.h>

namespace spillway::detail {

// A piece of input, read by one thread. Reading throws Error if the input is bad.
class Split {
 public:
  explicit Split(std::uint64_t number) : number_(number) {}
  virtual ~Split() = default;

  // Rises in input order, with gaps.
  std::uint64_t number() const { return number_; }

  // False at the end, once the input is known not to have changed.
  virtual bool NextBlock(Block& block) = 0;
  // How much of the source's size() a block stands for.
  virtual std::uint64_t InputBytes(const Block& block) const { return block.bytes.size(); }
  // Starts again, for another attempt.
  virtual void Rewind() = 0;
  // Throws if the input has changed, which would explain a mapper's failure.
  virtual void CheckUnchanged() const {}

 private:
  std::uint64_t number_;
};

struct SplitSettings {
  std::uint64_t split_bytes = 0;
  std::size_t block_bytes = 0;
  std::size_t max_record_bytes = 0;
  ReadMethod method = ReadMethod::kMmap;
  bool in_input_order = false;  // Otherwise largest first.
  // The numbers that the splits may take.
  std::uint64_t first_number = 0;
  std::uint64_t number_count = 0;
  // Called while waiting for input; throws to give up.
  std::function<void()> check_cancelled;
};

struct InputSize {
  std::uint64_t bytes = 0;
  bool is_exact = true;  // Streams add to it.
};

// Use from one thread at a time.
class SplitSource {
 public:
  virtual ~SplitSource() = default;

  virtual InputSize size() const = 0;
  // Cuts the input into splits, and returns how many numbers they may use.
  virtual std::uint64_t Plan(const SplitSettings& settings) = 0;
  // Null at the end. The split may keep its bytes in `scratch`.
  virtual std::unique_ptr<Split> Next(ByteBuffer& scratch) = 0;
};

[[noreturn]] void ThrowRecordTooLarge(std::string_view what, std::size_t max_record_bytes);
[[noreturn]] void ThrowRecordTooLarge(std::string_view file, std::uint64_t offset,
                                      std::size_t max_record_bytes);

}  // namespace spillway::detail
