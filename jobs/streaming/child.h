#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/byte_buffer.h>
#include <spillway/context.h>

#include "descriptor.h"
#include "error_stream.h"
#include "stage.h"
#include "supervisor.h"

namespace spillway::jobs::streaming {

struct ChildFailure : std::runtime_error {
  ChildFailure(const std::string& message, std::deque<std::string> lines)
      : std::runtime_error(message), last_error_lines(std::move(lines)) {}

  std::deque<std::string> last_error_lines;
};

// One run of a stage's command, for the task of `context`. The task's own thread feeds it and reads
// both of its outputs, whichever is ready, so that no order of its reads and writes can deadlock.
// Failures are thrown as ChildFailure.
class Child {
 public:
  // `take_lines` gets whole lines of its output, during Send and Finish.
  Child(const Stage& stage, Context& context, std::function<void(std::string_view)> take_lines);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { Stop(); }

  void Send(std::string_view key, std::string_view value) {
    const LineProtocol& protocol = stage_.protocol;
    if (protocol.writes_keys) input_.Append(key);
    if (protocol.writes_keys && protocol.writes_values) {
      const std::string& separator = protocol.input_separator;
      separator.size() == 1 ? input_.Append(separator[0]) : input_.Append(separator);
    }
    if (protocol.writes_values) input_.Append(value);
    input_.Append('\n');
    if (input_.size() >= kSentBytes) SendInput();
  }

  void Finish();

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::size_t kSentBytes = 128 << 10;

  void SendInput();
  void Exchange(std::string_view& unsent);
  void ReadOutput();
  void ReadErrors();
  void ReadEnding();
  void CheckSilence();
  std::size_t BytesInPipe() const;
  void RequireInputRead();
  // Kills all that the command has started, and waits for that.
  void Stop() noexcept;
  [[noreturn]] void Fail(std::string_view what);

  const Stage& stage_;
  Context& context_;
  std::function<void(std::string_view)> take_lines_;
  std::string task_;
  ErrorStream errors_;

  Descriptor to_input_, from_output_, from_errors_, supervisor_;
  // The command's own end. Holding it spares us SIGPIPE, and shows what it has left unread.
  Descriptor unread_input_;

  ByteBuffer input_, output_;
  std::optional<Ending> ending_;
  std::uint64_t withheld_bytes_ = 0;  // Input that came after the end.
  std::size_t last_bytes_in_pipe_ = 0;
  Clock::time_point last_progress_;
};

}  // namespace spillway::jobs::streaming
