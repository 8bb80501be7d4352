#pragma once

#include <chrono>
#include <stop_token>
#include <thread>

namespace spillway::detail {

// Ends the process as this signal does by default.
[[noreturn]] void DieBy(int signal_number);

// While it lives, SIGINT, SIGTERM and SIGHUP request a stop, so that the job unwinds; its
// destructor then dies by that signal. If the job is still running after the grace period, or a
// second Ctrl-C or a SIGPIPE comes, the watcher removes unfinished output itself and dies. A third
// Ctrl-C does not wait even for that. Only one may exist at a time.
class SignalWatcher {
 public:
  explicit SignalWatcher(std::chrono::milliseconds grace);
  SignalWatcher(const SignalWatcher&) = delete;
  SignalWatcher& operator=(const SignalWatcher&) = delete;
  ~SignalWatcher();

  std::stop_source stop_source() const { return stop_; }

 private:
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace spillway::detail
