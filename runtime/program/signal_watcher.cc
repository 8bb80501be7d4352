#include "signal_watcher.h"

#include <semaphore.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <system_error>

#include <spillway/error.h>

#include "hidden_path.h"

namespace spillway::detail {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

std::array<struct sigaction, kSignals.size()> previous_actions;
std::atomic<int> caught_signal = 0;  // The first.
std::atomic<int> interrupts = 0;
// A handler may post a semaphore, but may not request a stop.
sem_t wake_up;

void OnSignal(int signal_number) {
  int none = 0;
  const bool is_first = caught_signal.compare_exchange_strong(none, signal_number);
  const int interrupt = signal_number == SIGINT ? ++interrupts : 0;
  if (interrupt == 3) DieBy(SIGINT);
  if (is_first || interrupt == 2) sem_post(&wake_up);
}

void AwaitWakeUp(std::chrono::nanoseconds longest) {
  const auto end = std::chrono::steady_clock::now().time_since_epoch() + longest;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(end);
  const timespec deadline{seconds.count(), (end - seconds).count()};
  while (sem_clockwait(&wake_up, CLOCK_MONOTONIC, &deadline) != 0 && errno == EINTR) {
  }
}

[[noreturn]] void CleanUpAndDie() {
  HiddenPath::RemoveAllBeforeExit();
  DieBy(caught_signal);
}

}  // namespace

void DieBy(int signal_number) {
  (void)std::signal(signal_number, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal_number);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  (void)std::raise(signal_number);
  // The first process of a container is immune to the default action.
  std::_Exit(128 + signal_number);
}

SignalWatcher::SignalWatcher(std::chrono::milliseconds grace) {
  sem_init(&wake_up, 0, 0);
  const auto watch = [this, grace] {
    while (sem_wait(&wake_up) != 0) {
    }
    if (caught_signal == 0) return;
    stop_.request_stop();
    if (caught_signal != SIGPIPE) AwaitWakeUp(grace);
    CleanUpAndDie();
  };
  try {
    thread_ = std::thread(watch);
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::kIo, "starting a thread", error.code().value());
  }

  struct sigaction action{};
  action.sa_handler = OnSignal;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_actions[i]);
    // Under nohup, or with the program's own handler, the signal is not ours.
    if (previous_actions[i].sa_handler == SIG_DFL) sigaction(kSignals[i], &action, nullptr);
  }
}

SignalWatcher::~SignalWatcher() {
  // The handler stays for this, as another signal would cut it short.
  if (caught_signal != 0) CleanUpAndDie();
  for (std::size_t i = 0; i < kSignals.size(); ++i)
    sigaction(kSignals[i], &previous_actions[i], nullptr);
  // If a signal has come just now, the thread ends the process.
  sem_post(&wake_up);
  thread_.join();
}

}  // namespace spillway::detail
