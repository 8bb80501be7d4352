#include "cases.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <string_view>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spillway/byte_buffer.h>

#include "codecs/encoder.h"
#include "support/long_tests.h"

namespace spillway::test {
namespace {

std::string InCompressedMembers(Random& random, std::string_view text) {
  const auto encoder = random.OneIn(2) ? detail::MakeGzipEncoder() : detail::MakeZstdEncoder();
  ByteBuffer members;
  const std::size_t cut = random.Below(text.size() + 1);
  encoder->Encode(text.substr(0, cut), members);
  encoder->Encode(text.substr(cut), members);
  return std::string(members.view());
}

}  // namespace

void ForEachCase(std::size_t quick, std::size_t many, const std::function<void(Random&)>& check) {
  const char* const setting = std::getenv("SPILLWAY_TEST_CASES");
  const std::size_t count = setting != nullptr ? std::stoull(setting) : LongTests() ? many : quick;
  for (std::size_t done = 0; done < count && !::testing::Test::HasFailure(); ++done) {
    const std::uint64_t seed = Random::ChosenSeed() + done;
    // A crash or a hang shows no trace.
    if (done % 100 == 0) std::cout << "from seed " << seed << std::endl;
    Random random(seed);
    try {
      check(random);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  }
}

std::size_t RandomRecordCount(Random& random) {
  if (random.OneIn(300)) return random.Below(200'000);
  return random.OneIn(3) ? random.Size(0, 200) : random.Below(1500);
}

std::vector<std::size_t> RandomKeyNumbers(Random& random, std::size_t count, std::size_t keys) {
  const std::size_t hot_key = random.Below(keys);
  const std::size_t one_cold_in = random.Pick({1, 1, 2, 50});
  const std::size_t stretch = random.Pick({1, 1, 1, 40});
  std::vector<std::size_t> numbers;
  while (numbers.size() < count) {
    numbers.resize(std::min(count, numbers.size() + 1 + random.Below(stretch)),
                   random.OneIn(one_cold_in) ? random.Below(keys) : hot_key);
  }
  if (random.OneIn(4)) std::ranges::sort(numbers);
  if (random.OneIn(2)) std::ranges::reverse(numbers);
  return numbers;
}

Options RandomOptions(Random& random, std::size_t input_bytes) {
  const auto share = [&](std::size_t least) { return least + input_bytes / random.Size(1, 30); };
  Options options{.threads = random.Pick({1, 1, 2, 2, 3, 4, 7, 19})};
  if (!random.OneIn(4)) options.ring_bytes = 2 * share(128);
  if (!random.OneIn(4)) options.split_bytes = share(1);
  if (random.OneIn(2)) options.spill_percent = random.Pick({0.3, 0.5, 0.95, 1.0});
  if (random.OneIn(2)) options.sort_factor = random.Pick({2, 3, 4, 10});
  if (random.OneIn(2)) options.run_block_bytes = input_bytes / 500 + random.Size(16, 2000);
  options.spill = random.Pick({Spill::kAuto, Spill::kAlways});
  options.spill_codec =
      random.Pick({SpillCodec::kNone, SpillCodec::kNone, SpillCodec::kLz4, SpillCodec::kZstd});
  options.read = random.Pick({ReadMethod::kMmap, ReadMethod::kPread});
  options.combines_in_map = !random.OneIn(6);
  options.like_hadoop = random.OneIn(6);
  options.isolate_tasks = random.OneIn(6);
  options.profile = random.OneIn(12);
  if (random.OneIn(4)) {
    options.allowed_threads = [calls = std::make_shared<std::atomic<int>>(),
                               period = random.Pick({1, 5, 1000})] {
      return 1 + (*calls)++ / period % 5;
    };
  }
  // Hadoop's own ring, or one for a large input, would not fit.
  const bool ring_fits =
      options.ring_bytes != 0 ? options.ring_bytes < (1 << 20) : !options.like_hadoop;
  if (ring_fits && random.OneIn(2)) options.memory_bytes = kMinMemoryBytes * random.Size(1, 8);
  return options;
}

std::vector<std::string> AsFlags(const Options& options) {
  std::vector<std::string> flags;
  const auto add = [&](std::string_view name, const auto& value, bool is_set = true) {
    if (is_set) flags.push_back(fmt::format("--{}={}", name, value));
  };
  add("threads", options.threads);
  add("memory", options.memory_bytes, options.memory_bytes != 0);
  add("sort-mb", static_cast<double>(options.ring_bytes) / (1 << 20), options.ring_bytes != 0);
  add("spill-percent", options.spill_percent);
  add("sort-factor", options.sort_factor, options.sort_factor != 0);
  add("split-size", options.split_bytes, options.split_bytes != 0);
  add("spill", "always", options.spill == Spill::kAlways);
  add("spill-codec", "lz4", options.spill_codec == SpillCodec::kLz4);
  add("spill-codec", "zstd", options.spill_codec == SpillCodec::kZstd);
  add("read", "pread", options.read == ReadMethod::kPread);
  add("combiner", "off", !options.combines_in_map);
  add("max-attempts", 2, options.isolate_tasks);
  if (options.like_hadoop) flags.emplace_back("--like-hadoop");
  return flags;
}

StoredLines::StoredLines(Random& random, const Options& options,
                         const std::vector<std::string>& lines, const std::string& header,
                         std::size_t most_files) {
  std::size_t next = 0;
  for (std::size_t files = random.Size(1, most_files); files > 0; --files) {
    std::string text = header;
    const std::size_t end =
        files == 1 ? lines.size() : next + random.Below(lines.size() - next + 1);
    while (next < end) text += lines[next++];
    if (text.ends_with('\n') && random.OneIn(4)) text.resize(text.find_last_not_of("\r\n") + 1);
    if (random.OneIn(6)) text = InCompressedMembers(random, text);
    const bool is_pipe = random.OneIn(6) && !options.like_hadoop;
    paths_.push_back(is_pipe ? pipes_.emplace_back(text).path()
                             : scratch_.Write(std::to_string(files), text));
  }
}

std::size_t TotalBytes(const std::vector<std::string>& lines) {
  std::size_t bytes = 0;
  for (const std::string& line : lines) bytes += line.size();
  return bytes;
}

}  // namespace spillway::test
