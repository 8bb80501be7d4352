#include "quote_chain.h"

#include "activity_log.h"
#include "split.h"

namespace spillway::detail {

void QuoteChain::Publish(std::size_t stretch, QuoteEffect effect) {
  const std::scoped_lock lock(mutex_);
  if (stretch + 1 < states_.size()) return;
  early_.emplace(stretch, effect);
  while (const auto next = early_.extract(states_.size() - 1)) {
    states_.push_back(next.mapped().After(states_.back()));
  }
  extended_.notify_all();
}

QuoteState QuoteChain::StateBefore(std::size_t stretch,
                                   const std::function<void()>& check_cancelled) {
  std::unique_lock lock(mutex_);
  while (stretch >= states_.size()) {
    const Doing waiting(Activity::kWait);
    extended_.wait_for(lock, kCancelCheckInterval);
    check_cancelled();
  }
  return states_[stretch];
}

}  // namespace spillway::detail
