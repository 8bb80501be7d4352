#include "plain_jobs.h"

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include <spillway/spillway.h>

namespace spillway::test {

std::string RandomLines(Random& random, std::size_t lines) {
  std::string text;
  for (std::size_t line = 0; line < lines; ++line) {
    for (std::size_t words = random.Below(6); words > 0; --words) {
      text += random.TextUpTo(random.Below(8) == 0 ? 30 : 4, "abc\xE9") + ' ';
    }
    text += '\n';
  }
  return text;
}

std::vector<std::string> LinesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Pairs RandomPairs(Random& random, std::size_t count, std::size_t max_key_bytes) {
  Pairs pairs(count);
  for (std::size_t i = 0; i < count; ++i) {
    pairs[i] = {random.TextUpTo(max_key_bytes), std::to_string(i)};
  }
  return pairs;
}

Stats CountWords(const Files& input, const SinkPtr& output, const Options& options) {
  const auto job = Map<std::string_view, std::int64_t>([](std::string_view line, auto& emit) {
                     for (const std::string_view word : Words(line)) emit(word, 1);
                   }).Combine(std::plus{});
  return Run(job, Read(input), output, options);
}

Counts ExpectedCounts(const std::string& text) {
  std::map<std::string, std::int64_t> counts;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) ++counts[word];
  return {counts.begin(), counts.end()};
}

std::string AsText(const Counts& counts) {
  std::string text;
  for (const auto& [word, count] : counts) text += word + '\t' + std::to_string(count) + '\n';
  return text;
}

Stats SortPairs(const Pairs& input, Pairs& output, const Options& options) {
  return Run(Map<std::string_view, std::string_view>(), input, Into(output), options);
}

Pairs StablySorted(Pairs pairs) {
  std::ranges::stable_sort(pairs, {}, &Pairs::value_type::first);
  return pairs;
}

Stats JoinValues(const Pairs& input, Pairs& output, const Options& options) {
  const auto join = [](std::string_view key, auto& values, auto& emit) {
    std::string joined;
    for (const std::string_view value : values) joined.append(value) += ',';
    emit(key, joined);
  };
  return Run(Map<std::string_view, std::string_view>().Reduce(join), input, Into(output), options);
}

Pairs ExpectedJoins(const Pairs& pairs) {
  std::map<std::string, std::string> joins;
  for (const auto& [key, value] : pairs) joins[key] += value + ',';
  return {joins.begin(), joins.end()};
}

std::vector<std::string> CountWordsInParts(const Files& input, const Options& options) {
  const auto sink = std::make_shared<PartsSink>();
  CountWords(input, sink, options);
  return sink->parts;
}

}  // namespace spillway::test
