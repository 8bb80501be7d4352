#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "run_reader.h"
#include "run_writer.h"
#include "support/assertions.h"
#include "support/long_tests.h"
#include "support/packed_records.h"
#include "support/random.h"
#include "support/scratch_directory.h"

namespace spillway::detail {
namespace {

using test::Fails;
// Partition, key and value.
using Rows = std::vector<std::tuple<std::uint32_t, std::string, std::string>>;

class RunFile : public ::testing::TestWithParam<SpillCodec> {
 protected:
  Rows SortedRows(std::size_t count) {
    Rows rows(count);
    for (auto& row : rows) {
      row = {random_.Below(3), random_.TextUpTo(9), std::string(random_.Below(60), 'v')};
    }
    std::ranges::sort(rows);
    return rows;
  }

  SortedRun Write(const Rows& rows, Pages memory = Pages()) {
    writer_.Begin(std::move(memory), 0);
    for (const auto& [partition, key, value] : rows) {
      test::PackedRecords packed;
      packed.Add(key, value);
      writer_.Append(partition, test::Unpack(packed.bytes()));
    }
    return writer_.Finish();
  }

  static Rows Read(const SortedRun& run, std::size_t buffer_bytes = 1000) {
    Rows rows;
    BlockCodec codec(GetParam());
    RunReader reader;
    reader.Open(run, 0, run.bytes, buffer_bytes);
    for (RunBlock block; reader.Next(codec, block);) {
      for (const Record& record : test::Unpack(block.records)) {
        rows.emplace_back(block.partition, record.key(), record.value());
      }
    }
    return rows;
  }

  test::Random random_;
  test::ScratchDirectory scratch_;
  SpillFiles files_{scratch_.path(), 1};
  RunWriter writer_{{.block_bytes = 200, .codec = GetParam()}, files_, 0};
};
INSTANTIATE_TEST_SUITE_P(, RunFile,
                         ::testing::Values(SpillCodec::kNone, SpillCodec::kLz4, SpillCodec::kZstd));

TEST_P(RunFile, ReadsBackFromMemoryAndDiskWithAnyBuffer) {
  Rows rows = SortedRows(2000);
  std::get<2>(rows[700]) = random_.Bytes(600 * kKiB);
  const SortedRun in_memory = Write(rows, Pages(100));
  const SortedRun on_disk = Write(rows);
  ASSERT_FALSE(in_memory.on_disk());
  ASSERT_TRUE(on_disk.on_disk());
  EXPECT_EQ(on_disk.bytes < on_disk.raw_bytes, GetParam() != SpillCodec::kNone);
  EXPECT_TRUE(test::Same(Read(in_memory), rows));
  for (const std::size_t buffer_bytes : {1, 333, 1'000'000}) {
    EXPECT_TRUE(test::Same(Read(on_disk, buffer_bytes), rows));
  }
  EXPECT_TRUE(scratch_.List().empty());
}

TEST_P(RunFile, LongRunsReadBackWhereverInTheFileTheyBegin) {
  std::vector<std::pair<Rows, SortedRun>> runs;
  for (const std::size_t count : {3, 900, 40, 1500}) {
    Rows rows = SortedRows(count);
    for (auto& row : rows) std::get<2>(row) = random_.Bytes(random_.Below(1000));
    runs.emplace_back(rows, Write(rows));
  }
  for (const auto& [rows, run] : runs) EXPECT_TRUE(test::Same(Read(run), rows));
}

TEST(RunInMemory, GivesBackTheWholeHugePagesBeforeAnOffset) {
  SortedRun run;
  run.memory = Pages(7 * kMiB);
  std::fill_n(run.memory.data(), 7 * kMiB, 'x');
  run.DiscardBefore(0, 3 * kMiB);
  run.DiscardBefore(3 * kMiB, 5 * kMiB);
  const std::string_view bytes(run.memory.data(), 7 * kMiB);
  EXPECT_EQ(bytes.find('x'), 4 * kMiB);
  EXPECT_EQ(bytes.rfind('\0'), 4 * kMiB - 1);
}

TEST_P(RunFile, DiscardingOneRunLeavesItsNeighbours) {
  const Rows rows = SortedRows(1000);
  const SortedRun before = Write(rows);
  const SortedRun discarded = Write(rows);
  const SortedRun after = Write(rows);
  discarded.DiscardExtents();
  EXPECT_TRUE(test::Same(Read(before), rows));
  EXPECT_TRUE(test::Same(Read(after), rows));
}

TEST_P(RunFile, DamageAtAnyOffsetIsCaught) {
  const SortedRun run = Write(SortedRows(test::LongTests() ? 300 : 20));
  const File& file = *run.extents.front().extent.file;
  std::string intact(run.bytes, '\0');
  ASSERT_EQ(file.ReadAt(intact, 0), intact.size());
  for (std::size_t offset = 0; offset < intact.size(); ++offset) {
    // Lost writes read as zeros.
    std::vector damages = {std::string(intact.size() - offset, '\0'), std::string(8, '\xff')};
    for (int bit = 0; bit < 8; ++bit) damages.emplace_back(1, intact[offset] ^ 1 << bit);
    for (const std::string& damage : damages) {
      if (damage.starts_with(intact.substr(offset, damage.size()))) continue;
      file.Write(damage, static_cast<off_t>(offset));
      ASSERT_TRUE(Fails(ErrorCode::kDamaged, "is damaged", [&] {
        Read(run, 1 + random_.Below(999));
      })) << offset;
      file.Write(intact, 0);
    }
  }
}

TEST_P(RunFile, TruncationAtAnyOffsetIsCaught) {
  const SortedRun run = Write(SortedRows(test::LongTests() ? 2000 : 20));
  for (auto bytes = static_cast<off_t>(run.bytes); bytes-- > 0;) {
    ASSERT_EQ(ftruncate(run.extents.front().extent.file->descriptor(), bytes), 0);
    ASSERT_TRUE(Fails(ErrorCode::kDamaged, "is damaged", [&] { Read(run); })) << bytes;
  }
}

}  // namespace
}  // namespace spillway::detail
