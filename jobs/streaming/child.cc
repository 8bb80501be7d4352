#include "child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <filesystem>

#include <fmt/core.h>
#include <spillway/framing.h>

namespace spillway::jobs::streaming {
namespace {

using namespace std::chrono_literals;

// A user's pipes may hold 64 MiB in all, which this leaves enough of for 128 tasks.
constexpr int kPipeBytes = 256 << 10;
// So much fits into one of Hadoop's pipes, so there a command that leaves it unread succeeds.
constexpr std::size_t kForgivenBytes = 64 << 10;
constexpr auto kCheckInterval = 50ms;
// After the command has ended, what it started may go on writing until it is silent for so long.
constexpr auto kGrace = 2s;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    RequireStarted(pipe2(ends.data(), O_CLOEXEC));
    from = Descriptor(ends[0]);
    to = Descriptor(ends[1]);
  }

  Descriptor from, to;
};

std::string TaskName(const Stage& stage, const Context& context) {
  std::string name = fmt::format("part {}", context.partition());
  if (stage.role == Role::kMapper) {
    name = fmt::format("{} from byte {}", context.file(), context.offset());
  }
  return context.attempt() == 1 ? name : fmt::format("{} (attempt {})", name, context.attempt());
}

JobConf TaskConf(const Stage& stage, const Context& context) {
  const bool is_map = stage.role != Role::kReducer;
  const std::uint64_t number = stage.role == Role::kMapper
                                   ? context.split()
                                   : static_cast<std::uint64_t>(context.partition());
  const std::string task =
      fmt::format("{}_{}_{:06}", stage.workplace.job_number(), is_map ? 'm' : 'r', number);
  JobConf conf;
  conf.Set("mapreduce.task.id", "task_" + task);
  conf.Set("mapreduce.task.attempt.id", fmt::format("attempt_{}_{}", task, context.attempt() - 1));
  conf.Set("mapreduce.task.ismap", is_map ? "true" : "false");
  conf.Set("mapreduce.task.partition", std::to_string(number));
  if (stage.role == Role::kMapper) {
    conf.Set("mapreduce.map.input.file",
             "file:" + std::filesystem::absolute(context.file()).lexically_normal().native());
    conf.Set("mapreduce.map.input.start", std::to_string(context.offset()));
  }
  return conf;
}

// Closes the stream at its end. Returns what came.
std::string_view ReadSome(Descriptor& stream, std::span<char> to) {
  const ssize_t bytes = read(stream.number(), to.data(), to.size());
  if (bytes < 0 && errno != EINTR) throw Error(ErrorCode::kIo, "reading from a command", errno);
  if (bytes == 0) stream.Close();
  return {to.data(), static_cast<std::size_t>(std::max<ssize_t>(bytes, 0))};
}

}  // namespace

Child::Child(const Stage& stage, Context& context, std::function<void(std::string_view)> take_lines)
    : stage_(stage),
      context_(context),
      take_lines_(std::move(take_lines)),
      task_(TaskName(stage, context)),
      errors_(stage, context, fmt::format("{} on {}", stage.role_name(), task_)) {
  Pipe input, output, errors;
  for (const Pipe* pipe : {&input, &output}) fcntl(pipe->to.number(), F_SETPIPE_SZ, kPipeBytes);
  RequireStarted(fcntl(input.to.number(), F_SETFL, O_NONBLOCK));
  supervisor_ = stage.workplace.launcher().Launch(
      stage.words, stage.workplace.EnvironmentWith(TaskConf(stage, context)),
      {input.from.number(), output.to.number(), errors.to.number()});
  to_input_ = std::move(input.to);
  unread_input_ = std::move(input.from);
  from_output_ = std::move(output.from);
  from_errors_ = std::move(errors.from);
}

void Child::SendInput() {
  std::string_view unsent = input_.view();
  for (last_progress_ = Clock::now(); !unsent.empty() && !ending_;) Exchange(unsent);
  withheld_bytes_ += unsent.size();
  input_.Truncate(0);
  if (ending_) RequireInputRead();
}

void Child::Finish() {
  SendInput();
  to_input_.Close();
  for (std::string_view nothing; !ending_ || from_output_.is_open() || from_errors_.is_open();) {
    Exchange(nothing);
  }
  RequireInputRead();
  Stop();
  errors_.Finish();
  take_lines_(output_.view());
}

// Waits for whatever is ready first, and deals with it.
void Child::Exchange(std::string_view& unsent) {
  std::array<pollfd, 4> waits = {{{unsent.empty() ? -1 : to_input_.number(), POLLOUT, 0},
                                  {from_output_.number(), POLLIN, 0},
                                  {from_errors_.number(), POLLIN, 0},
                                  {ending_ ? -1 : supervisor_.number(), POLLIN, 0}}};
  if (poll(waits.data(), waits.size(), kCheckInterval.count()) < 0 && errno != EINTR) {
    throw Error(ErrorCode::kIo, "waiting for a command", errno);
  }
  context_.CheckCancelled();
  const auto [can_write, has_output, has_errors, has_ending] = std::array{
      waits[0].revents != 0, waits[1].revents != 0, waits[2].revents != 0, waits[3].revents != 0};
  if (can_write) {
    const ssize_t bytes = write(to_input_.number(), unsent.data(), unsent.size());
    if (bytes < 0 && errno != EAGAIN && errno != EINTR)
      throw Error(ErrorCode::kIo, "writing to a command", errno);
    unsent.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(bytes, 0)));
  }
  if (has_output) ReadOutput();
  if (has_errors) ReadErrors();
  if (has_ending) ReadEnding();
  if (can_write || has_output || has_ending) {
    last_progress_ = Clock::now();
  } else {
    CheckSilence();
  }
}

void Child::ReadOutput() {
  static const FramingPtr lines = LineFraming();
  // Only the last of the bytes that wait can be part of a line's end: a CR.
  const std::size_t searched = std::max<std::size_t>(output_.size(), 1) - 1;
  char* const end = output_.Reserve(kPipeBytes);
  output_.SetEnd(end + ReadSome(from_output_, {end, kPipeBytes}).size());
  if (const std::size_t more = lines->WholeRecords(output_.view().substr(searched)); more != 0) {
    const std::string_view rest = output_.view().substr(searched + more);
    take_lines_(output_.view().substr(0, searched + more));
    std::memmove(output_.data(), rest.data(), rest.size());
    output_.Truncate(rest.size());
  }
  if (output_.size() > context_.max_record_bytes()) {
    Fail(fmt::format("wrote a line larger than the record size limit of {} bytes",
                     context_.max_record_bytes()));
  }
}

void Child::ReadErrors() {
  std::array<char, 16 << 10> space;
  if (errors_.Take(ReadSome(from_errors_, space)) && !ending_) last_progress_ = Clock::now();
}

void Child::ReadEnding() {
  Ending ending;
  if (TEMP_FAILURE_RETRY(recv(supervisor_.number(), &ending, sizeof ending, MSG_WAITALL)) !=
      sizeof ending) {
    Fail("could not be started, or lost its supervisor");
  }
  ending_ = ending;
  if (ending.never_ran != 0) Fail("could not be started");
  if (!stage_.fails_on_exit_code) return;
  if (ending.signal != 0)
    Fail(fmt::format("was killed by signal {} ({})", ending.signal, strsignal(ending.signal)));
  if (ending.exit_code != 0) Fail(fmt::format("exited with {}", ending.exit_code));
}

void Child::CheckSilence() {
  const Clock::time_point now = Clock::now();
  if (ending_) {
    if (now - last_progress_ < kGrace) return;
    if (from_output_.is_open() && supervisor_.is_open()) {
      stage_.warn_once(
          fmt::format("the {} left behind a process that held its output open; it was killed, and "
                      "may not have finished writing",
                      stage_.role_name()));
    }
    return Stop();
  }
  if (const std::size_t bytes = BytesInPipe(); std::exchange(last_bytes_in_pipe_, bytes) != bytes)
    last_progress_ = now;
  if (stage_.timeout == 0ms || now - last_progress_ < stage_.timeout) return;
  Fail(fmt::format("neither read, wrote nor reported for {} s (mapreduce.task.timeout)",
                   std::chrono::duration<double>(stage_.timeout).count()));
}

std::size_t Child::BytesInPipe() const {
  int bytes = 0;
  ioctl(unread_input_.number(), FIONREAD, &bytes);
  return static_cast<std::size_t>(bytes);
}

void Child::RequireInputRead() {
  if (withheld_bytes_ + BytesInPipe() > kForgivenBytes) Fail("ended before it had read its input");
}

void Child::Stop() noexcept {
  if (!supervisor_.is_open()) return;
  shutdown(supervisor_.number(), SHUT_WR);
  for (Ending late; TEMP_FAILURE_RETRY(recv(supervisor_.number(), &late, sizeof late, 0)) > 0;) {
  }
  supervisor_.Close();
}

void Child::Fail(std::string_view what) {
  Stop();
  // A pipe holds no more than this.
  constexpr int kMostReads = 64;
  for (int reads = 0; reads < kMostReads && from_errors_.is_open(); ++reads) {
    pollfd wait{from_errors_.number(), POLLIN, 0};
    if (poll(&wait, 1, 0) <= 0) break;
    ReadErrors();
  }
  errors_.Finish();
  std::string message =
      fmt::format("the {} \"{}\" on {} {}", stage_.role_name(), stage_.text, task_, what);
  if (!errors_.status().empty())
    message += fmt::format("; its status was \"{}\"", errors_.status());
  throw ChildFailure(message, errors_.last_lines());
}

}  // namespace spillway::jobs::streaming
