#include "serve_command.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <thread>

#include <fmt/core.h>

#include "common/tool_command.h"
#include "http/http_front.h"
#include "printable.h"
#include "program/exit_code.h"
#include "program/signal_watcher.h"
#include "socket_front.h"

namespace spillway::server {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kServe = "spillway serve";

detail::File LockHome(const history::Home& home) {
  detail::File lock = detail::File::Open(home.path() / "server.lock", O_RDWR | O_CREAT, 0600);
  // One that has just been killed may take a moment to go.
  for (int tries = 0; flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (tries == 200)
      throw Error(ErrorCode::kIo, "a server is already running in " + home.path().string());
    std::this_thread::sleep_for(10ms);
  }
  return lock;
}

void RaiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max<rlim_t>(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A failure, such as a full disk, may pass.
void Repeat(std::function<void()> step) {
  std::thread([step = std::move(step)] {
    for (;;) {
      try {
        step();
      } catch (const std::exception& error) {
        detail::Say(kServe, error.what());
        std::this_thread::sleep_for(1s);
      }
    }
  }).detach();
}

// All that matters is on disk at every moment, so the way to stop is to die.
[[noreturn]] void ObeySignals(ServerCore& core, const sigset_t& signals) {
  for (int number = 0;;) {
    sigwait(&signals, &number);
    if (number != SIGHUP) {
      unlink(history::Socket::PathIn(core.home()).c_str());
      detail::DieBy(number);
    }
    try {
      core.Reload();
      detail::Say(kServe, "reloaded the settings");
    } catch (const std::exception& error) {
      detail::Say(kServe, fmt::format("kept the old settings: {}", error.what()));
    }
  }
}

[[noreturn]] void Serve(const std::string& settings_file) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  (void)std::signal(SIGPIPE, SIG_IGN);
  RaiseDescriptorLimit();

  const history::Home home = history::Home::FromEnvironment();
  home.Prepare();
  const detail::File lock = LockHome(home);
  ServerCore core(home, settings_file);
  std::optional<HttpFront> http;
  if (const std::optional<int> port = core.dispatcher().settings()->http_port) {
    core.http_url = http.emplace(core, *port).url();
  }
  SocketFront socket(core);

  Repeat([&] { core.dispatcher().Watch(); });
  Repeat([&] { socket.AcceptOne(); });
  Repeat([&] {
    core.KeepTime();
    std::this_thread::sleep_until(
        std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()));
  });
  if (http) Repeat([&] { http->Serve(); });
  const Resources machine = core.dispatcher().settings()->tree.machine();
  detail::Say(kServe,
              fmt::format("sharing {} cores and {} in {}{}", machine.cores,
                          detail::PrintableSize(static_cast<std::uint64_t>(machine.memory_bytes)),
                          home.path().string(), http ? ", and at " + core.http_url : ""));
  ObeySignals(core, signals);
}

}  // namespace

int ServeMain(int argc, char** argv) {
  std::string settings_file;
  const tools::ToolCommand command{
      .name = kServe,
      .operands = "",
      .description =
          "Runs the job server in the foreground. It needs no settings. SIGHUP reloads them.\n"
          "Jobs go on while it is down, and it finds them again when it starts.",
      .examples =
          "spillway serve &\nSPILLWAY_HOME=/var/lib/spillway spillway serve --config "
          "/etc/spillway.ini",
      .flags = {tools::TextFlag("-c,--config", "FILE",
                                "The settings (default spillway.ini in SPILLWAY_HOME)",
                                settings_file)}};
  return tools::RunToolCommand(command, argc, argv,
                               [&](const history::Words&) -> int { Serve(settings_file); });
}

}  // namespace spillway::server
