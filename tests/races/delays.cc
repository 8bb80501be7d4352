// Holds threads up at random where they synchronise, so that rare orders become common. Under
// ThreadSanitizer each atomic operation is a call, which the linker wraps.
#include "delays.h"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <random>
#include <thread>

namespace {

bool are_stores_relaxed = false;

void Delay() {
  thread_local std::minstd_rand random(gettid());
  const auto draw = random() % 512;
  if (draw < 4) {
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
  } else if (draw < 12) {
    std::this_thread::yield();
  }
}

}  // namespace

void spillway::test::RelaxAtomicStores() { are_stores_relaxed = true; }

// Defines the wrapper of a function with these parameters.
#define DELAYED(Result, function, parameters, arguments) \
  extern "C" Result __real_##function parameters;        \
  extern "C" Result __wrap_##function parameters {       \
    Delay();                                             \
    return __real_##function arguments;                  \
  }

DELAYED(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex))
DELAYED(std::uint32_t, __tsan_atomic32_load, (const void* at, int order), (at, order))
DELAYED(void, __tsan_atomic32_store, (void* at, std::uint32_t value, int order),
        (at, value, are_stores_relaxed ? __ATOMIC_RELAXED : order))
DELAYED(std::uint64_t, __tsan_atomic64_fetch_add, (void* at, std::uint64_t value, int order),
        (at, value, order))
DELAYED(int, __tsan_atomic32_compare_exchange_strong,
        (void* at, void* expected, std::uint32_t value, int order, int failure_order),
        (at, expected, value, order, failure_order))
DELAYED(int, __tsan_atomic64_compare_exchange_weak,
        (void* at, void* expected, std::uint64_t value, int order, int failure_order),
        (at, expected, value, order, failure_order))
