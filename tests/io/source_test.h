#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/error.h>
#include <spillway/files.h>
#include <spillway/framing.h>

#include "file_source.h"
#include "support/random.h"
#include "support/scratch_directory.h"

namespace spillway::test {

// Reads a file source as the map side does, with several threads.
class SourceTest : public ::testing::Test {
 protected:
  struct SeenBlock {
    std::string file;
    std::uint64_t offset;
    std::string bytes;
    bool is_cut_short;
  };

  // In the order of the splits' numbers.
  std::vector<SeenBlock> ReadBlocks(const Files& files, const FramingPtr& framing) {
    std::mutex mutex;
    std::exception_ptr failure;
    detail::SplitSettings settings = settings_;
    settings.check_cancelled = [&] {
      const std::scoped_lock lock(mutex);
      if (failure) std::rethrow_exception(failure);
    };
    const auto source = detail::MakeFileSource(files, framing);
    source->Plan(settings);
    input_bytes_ = 0;

    std::map<std::uint64_t, std::pair<std::uint64_t, std::vector<SeenBlock>>> splits;
    const auto work = [&] {
      try {
        ByteBuffer scratch;
        while (const auto split = source->Next(scratch)) {
          std::vector<SeenBlock> blocks = BlocksOf(*split);
          const std::scoped_lock lock(mutex);
          EXPECT_TRUE(splits.try_emplace(split->number(), split->sequence(), blocks).second);
        }
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (!failure) failure = std::current_exception();
      }
    };
    {
      std::vector<std::jthread> threads(settings.workers);
      for (std::jthread& thread : threads) thread = std::jthread(work);
    }
    if (failure) std::rethrow_exception(failure);

    std::vector<SeenBlock> all;
    std::uint64_t sequence = 0;
    for (auto& [number, split] : splits) {
      EXPECT_TRUE(!settings.in_input_order || split.first == sequence++);
      all.append_range(split.second);
    }
    return all;
  }

  std::string ReadText(const Files& files, const FramingPtr& framing = LineFraming()) {
    std::string text;
    for (const SeenBlock& block : ReadBlocks(files, framing)) text += block.bytes;
    return text;
  }

  // The same files, with each damaged one noted in `damaged_`.
  Files KeepGoing(Files files) {
    damaged_.clear();
    files.on_damaged = [this](const Error& error) { damaged_.emplace_back(error.what()); };
    return files;
  }

  std::string Lines(std::size_t bytes) { return random_.Text(bytes, "abcdefghij\n") + '\n'; }

  Random random_;
  ScratchDirectory scratch_;
  detail::SplitSettings settings_{.split_bytes = 20'000,
                                  .block_bytes = 8'000,
                                  .max_record_bytes = 300'000,
                                  .number_count = 10'000'000,
                                  .workers = 3};
  std::function<void(const Block&)> on_block_ = [](const Block&) {};
  bool retries_ = false;  // Whether each split is begun twice, as after a failed attempt.
  std::vector<std::string> damaged_;
  std::atomic<std::uint64_t> input_bytes_ = 0;

 private:
  std::vector<SeenBlock> BlocksOf(detail::Split& split) {
    Block block;
    if (retries_) {
      split.NextBlock(block);
      split.Rewind();
    }
    std::vector<SeenBlock> blocks;
    while (split.NextBlock(block)) {
      on_block_(block);
      input_bytes_ += split.InputBytes(block);
      blocks.push_back(
          {std::string(block.file), block.offset, std::string(block.bytes), block.is_cut_short});
    }
    return blocks;
  }
};

}  // namespace spillway::test
