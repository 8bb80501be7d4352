#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace spillway::detail {

// The framing of a format that keeps a tally of what it reads, for its Finish. Where other
// processes did the reading, their tallies are carried over to the one that finishes.
class Tallying {
 public:
  using Write = std::function<void(std::string_view)>;
  using ReadNext = std::function<std::string()>;

  // Neither may be called while blocks are read. Import adds to the tally, and reads exactly the
  // pieces that one Export wrote.
  virtual void Export(const Write& write) = 0;
  virtual void Import(const ReadNext& read) = 0;

 protected:
  ~Tallying() = default;
};

}  // namespace spillway::detail
