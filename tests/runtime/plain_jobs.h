// Jobs that many tests run, compiled once, with the plain code that they must agree with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/files.h>
#include <spillway/options.h>
#include <spillway/sink.h>
#include <spillway/stats.h>

#include "support/random.h"

namespace spillway::test {

using Pairs = std::vector<std::pair<std::string, std::string>>;
using Counts = std::vector<std::pair<std::string, std::int64_t>>;

// Lines of a few words, of which short ones repeat often and long ones seldom.
std::string RandomLines(Random& random, std::size_t lines);
std::vector<std::string> LinesOf(const std::string& text);
// Each value is the pair's index, which shows the order of ties.
Pairs RandomPairs(Random& random, std::size_t count, std::size_t max_key_bytes = 4);

Stats CountWords(const Files& input, const SinkPtr& output, const Options& options);
Counts ExpectedCounts(const std::string& text);
std::string AsText(const Counts& counts);

// Has neither combiner nor reducer.
Stats SortPairs(const Pairs& input, Pairs& output, const Options& options);
Pairs StablySorted(Pairs pairs);

// Reduces each key to its values, with a comma after each.
Stats JoinValues(const Pairs& input, Pairs& output, const Options& options);
Pairs ExpectedJoins(const Pairs& pairs);

// Keeps each part's text.
class PartsSink final : public Sink {
 public:
  void Open(bool, std::uint32_t count) override { parts.assign(count, ""); }
  void Write(Part part, std::string_view, std::string_view bytes) override {
    parts.at(part.partition) += bytes;
  }

  std::vector<std::string> parts;
};

std::vector<std::string> CountWordsInParts(const Files& input, const Options& options);

}  // namespace spillway::test
