// A user's program for the tests of `spillway tune`. The number of threads tells it how to
// misbehave, and it runs no job, so that it compiles quickly.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include <spillway/main.h>

namespace {

constexpr int kChangesOutput = 2;
constexpr int kCrashes = 3;
constexpr int kHangs = 4;

}  // namespace

int main(int argc, char** argv) {
  std::string log;
  const spillway::Program program{.flags = {{"--log", "A file that it writes itself", &log}},
                                  .defaults = {.threads = 1}};
  const int exit_code = Main(program, argc, argv, [&](const spillway::Command& command) {
    if (!log.empty()) {
      command.add_output(log);
      std::ofstream(log) << "written";
    }
    const int threads = command.options.threads;
    if (threads == kCrashes) {
      (void)std::fputs(command.input.paths.front().c_str(), stderr);
      std::abort();
    }
    if (threads == kHangs) {
      std::ofstream("hanging") << getpid();
      while (true) pause();
    }
    command.sink->Open(false, 1);
    command.sink->Write({}, "", threads == kChangesOutput ? "b\n" : "a\n");
    command.sink->Commit();
    return spillway::Stats{.settings = command.options, .counters = {}, .profile = {}};
  });
  if (exit_code == 0) (void)std::remove(argv[argc - 1]);
  return exit_code;
}
