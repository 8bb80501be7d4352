#include "exit_code.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <system_error>

#include <fmt/core.h>
#include <spillway/error.h>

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

}  // namespace

void Say(std::string_view program, std::string_view message) {
  std::fputs((Printable(fmt::format("{}: {}", program, message)) + '\n').c_str(), stderr);
}

int ExitCodeOf(std::string_view program, const std::function<int()>& command) {
  HoldClosedStreams();
  // A file size limit then gives an error that names the file.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  try {
    return command();
  } catch (const Error& error) {
    if (error.system_error() == std::errc::broken_pipe) DieBy(SIGPIPE);
    Say(program, error.what());
    return error.code() == ErrorCode::kUsage ? 2 : 1;
  } catch (const std::exception& error) {
    Say(program, error.what());
    return 1;
  }
}

}  // namespace spillway::detail
