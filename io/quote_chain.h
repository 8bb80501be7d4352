#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace spillway::detail {

// kLost follows a stretch that could not be read to its end. No later record can be found then.
enum class QuoteState : std::uint8_t { kOutside, kInside, kLost };

// What a stretch of a file does to the state. The default is that of an empty stretch.
struct QuoteEffect {
  QuoteState from_outside = QuoteState::kOutside;
  QuoteState from_inside = QuoteState::kInside;

  QuoteState After(QuoteState state) const {
    if (state == QuoteState::kLost) return state;
    return state == QuoteState::kInside ? from_inside : from_outside;
  }
};

inline constexpr QuoteEffect kLosesQuotes{QuoteState::kLost, QuoteState::kLost};

// Composes the effects of a file's stretches in order. Any thread may use it.
class QuoteChain {
 public:
  explicit QuoteChain(QuoteState at_start) : states_{at_start} {}

  // Only the first effect given for a stretch counts, so a task may be tried again.
  void Publish(std::size_t stretch, QuoteEffect effect);
  // Waits until all earlier stretches are published, so their tasks must have started.
  QuoteState StateBefore(std::size_t stretch, const std::function<void()>& check_cancelled);

 private:
  std::mutex mutex_;
  std::condition_variable extended_;
  std::vector<QuoteState> states_;  // Before each stretch, as far as known.
  std::map<std::size_t, QuoteEffect> early_;
};

}  // namespace spillway::detail
