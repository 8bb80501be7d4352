#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/detail/engine.h>

#include "job_state.h"
#include "ordered_writer.h"
#include "spool.h"

namespace spillway::detail {

// Formats one attempt's output and passes it on. Under task isolation nothing leaves before Commit.
class TaskOutput {
 public:
  // `buffer` is scratch space.
  TaskOutput(JobState& job, const OutputOps& output, OrderedWriter& writer, const Turn& turn,
             std::size_t slot, ByteBuffer& buffer);

  void Write(std::span<const Record> records);
  // For TaskAttempt::Wiring; the second is null if the sink has no named outputs.
  std::function<std::size_t(std::string_view)> PackedWriter();
  std::function<void(std::string_view, ByteBuffer&)> NamedWriter();

  // Returns the number of bytes written.
  std::uint64_t Commit();

 private:
  void Pass(std::string_view name, ByteBuffer& bytes);

  const OutputOps& output_;
  OrderedWriter& writer_;
  Turn turn_;
  ByteBuffer& buffer_;
  ByteBuffer packed_;
  std::optional<Spool> held_;
  std::uint64_t bytes_ = 0;
};

}  // namespace spillway::detail
