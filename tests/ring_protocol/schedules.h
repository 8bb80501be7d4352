// Runs an owner thread and the helpers that it asks for in every order of their steps. The threads
// are coroutines on the calling thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace spillway::test::schedule {

struct Outcome {
  std::size_t states = 0;
  std::size_t runs = 0;
  std::string failure;  // Empty, or what went wrong and the steps that led there.
};

// Calls `run` until every step has been taken from every state that can be reached, or one fails.
// A state is the shared value and all that each thread has observed. `run` calls RunThreads once.
Outcome Explore(const std::function<void()>& run);

// Returns once the owner and all helpers have ended, or false at a failure. It is one if the owner
// cannot end without a helper that has not started.
bool RunThreads(std::function<void()> owner);
void Fail(const std::string& why);

// For the threads.
void OfferHelper(std::function<void()> helper);
bool IsOwner();
// Others may run before what follows. Does nothing outside RunThreads.
void Step(const char* name);
void Observe(std::uint64_t value);
void SetShared(std::uint64_t value);
// Only the owner sleeps.
void Sleep();
void Wake();

}  // namespace spillway::test::schedule
