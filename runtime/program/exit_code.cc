#include "exit_code.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>

#include <fmt/core.h>
#include <spillway/error.h>

#include "hidden_path.h"
#include "printable.h"
#include "signal_watcher.h"

namespace spillway::detail {
namespace {

// The next file to be opened would take the place of a closed stream. /dev/null, opened the wrong
// way round, holds that place and still fails every read or write.
void HoldClosedStreams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) != -1) continue;
    (void)open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

constexpr const char* kOutOfMemory = "Cannot allocate memory";

std::string running_program;
std::terminate_handler previous_terminate = nullptr;

// oneTBB's threads start each other, and terminate if the system refuses them. That is no bug, so
// it ends as other failures do.
[[noreturn]] void OnTerminate() {
  const auto fail = [](const char* reason) {
    HiddenPath::RemoveAllBeforeExit();
    std::fprintf(stderr, "%s: %s\n", running_program.c_str(), reason);
    std::_Exit(1);
  };
  try {
    if (const std::exception_ptr cause = std::current_exception()) std::rethrow_exception(cause);
  } catch (const std::bad_alloc&) {
    fail(kOutOfMemory);
  } catch (const std::runtime_error& error) {
    if (std::string_view(error.what()).starts_with("pthread_create")) fail(error.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): the previous handler reports it.
  }
  previous_terminate();
  std::abort();
}

}  // namespace

void Say(std::string_view program, std::string_view message) {
  std::fputs((Printable(fmt::format("{}: {}", program, message)) + '\n').c_str(), stderr);
}

int ExitCodeOf(std::string_view program, const std::function<int()>& command) {
  HoldClosedStreams();
  // A file size limit then gives an error that names the file.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  if (previous_terminate == nullptr) {
    running_program = Printable(std::string(program));
    previous_terminate = std::set_terminate(OnTerminate);
  }
  try {
    return command();
  } catch (const Error& error) {
    if (error.system_error() == std::errc::broken_pipe) DieBy(SIGPIPE);
    Say(program, error.what());
    return error.code() == ErrorCode::kUsage ? 2 : 1;
  } catch (const std::bad_alloc&) {
    Say(program, kOutOfMemory);
    return 1;
  } catch (const std::exception& error) {
    Say(program, error.what());
    return 1;
  }
}

}  // namespace spillway::detail
