#include "signal_watcher.h"

#include <semaphore.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

namespace spillway::detail {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

std::array<struct sigaction, kSignals.size()> previous_actions;
std::atomic<int> caught_signal = 0;
// A handler may post a semaphore, but may not request a stop.
sem_t wake_up;

void OnSignal(int signal_number) {
  if (caught_signal.exchange(signal_number) == SIGINT && signal_number == SIGINT) DieBy(SIGINT);
  sem_post(&wake_up);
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
  thread_ = std::thread([this, grace] {
    while (sem_wait(&wake_up) != 0) {
    }
    if (caught_signal == 0) return;
    stop_.request_stop();
    std::this_thread::sleep_for(grace);
    DieBy(caught_signal);
  });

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
  for (std::size_t i = 0; i < kSignals.size(); ++i)
    sigaction(kSignals[i], &previous_actions[i], nullptr);
  if (caught_signal != 0) DieBy(caught_signal);
  sem_post(&wake_up);
  thread_.join();
}

}  // namespace spillway::detail
