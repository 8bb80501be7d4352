// Takes the place of std::atomic in the ring. Every operation is a step of the schedule, and they
// are sequentially consistent: weaker orders are ThreadSanitizer's to judge.
#pragma once

#include <atomic>
#include <cstdint>

#include "schedules.h"

#define SPILLWAY_RING_ATOMIC spillway::test::ScheduledAtomic

namespace spillway::test {

// Ways to break the protocol, each of which the test must notice.
enum class PlantedError : std::uint8_t {
  kNone,
  kTakingIsNotAtomic,
  kOwnerNeverTakesBack,
  kOwnerReclaimsEarly,
  kReleaseWakesNobody,
};
inline PlantedError planted_error = PlantedError::kNone;

template <class State>
class ScheduledAtomic {
 public:
  ScheduledAtomic(State state) { Set(state); }

  State load(std::memory_order = {}) const {
    schedule::Step("load");
    const bool lies = planted_error == PlantedError::kOwnerReclaimsEarly && state_ == State::kTaken;
    return Seen(lies ? State::kIdle : state_);
  }

  void store(State state, std::memory_order = {}) {
    schedule::Step("store");
    if (state == State::kIdle) --holders_;
    Set(state);
  }
  void operator=(State state) { store(state); }

  bool compare_exchange_strong(State& expected, State desired, std::memory_order = {}) {
    schedule::Step("compare");
    if (planted_error == PlantedError::kOwnerNeverTakesBack && schedule::IsOwner()) return false;
    if (Seen(state_) != expected) {
      expected = state_;
      return false;
    }
    if (planted_error == PlantedError::kTakingIsNotAtomic) schedule::Step("exchange");
    Set(desired);
    if (++holders_ > 1) schedule::Fail("two threads hold a region");
    schedule::Step("read the region");
    return true;
  }

  void wait(State old) const {
    while (load() == old) schedule::Sleep();
  }

  static void notify_one() {
    schedule::Step("notify");
    if (planted_error != PlantedError::kReleaseWakesNobody) schedule::Wake();
  }

 private:
  static State Seen(State state) {
    schedule::Observe(static_cast<std::uint64_t>(state));
    return state;
  }
  void Set(State state) { schedule::SetShared(static_cast<std::uint64_t>(state_ = state)); }

  State state_;
  int holders_ = 0;
};

}  // namespace spillway::test
