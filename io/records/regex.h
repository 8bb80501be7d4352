#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway::records {

// A PCRE2 pattern over bytes, in which "." matches line breaks too. Use from one thread at a time;
// copies share the compiled code.
class Regex {
 public:
  enum class Outcome : std::uint8_t { kMatch, kNoMatch, kTooCostly };
  static constexpr std::string_view kTooCostlyReason = "the pattern backtracks too much on it";

  // Throws Error(kUsage) if the pattern is malformed.
  explicit Regex(std::string_view pattern);
  Regex(const Regex& other);
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  std::size_t group_count() const;
  // With their numbers, in the order in which they open.
  std::vector<std::pair<std::size_t, std::string>> NamedGroups() const;

  // One text may be too costly. Throws Error(kLimit) if all that this copy has seen are, on
  // average.
  Outcome Search(std::string_view text);
  // Of the last match. Empty if the group took no part.
  std::string_view Group(std::size_t number) const;

 private:
  struct Code;
  struct Matcher;

  int MatchCounting(std::string_view text);

  std::shared_ptr<const Code> code_;
  std::unique_ptr<Matcher> matcher_;  // Made on first use.
};

}  // namespace spillway::records
