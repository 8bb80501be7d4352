#include "naive_job.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "cases.h"
#include "support/assertions.h"

namespace spillway::test {
namespace {

class NumberedSink final : public Sink {
 public:
  explicit NumberedSink(bool keeps_parts_apart) : keeps_parts_apart_(keeps_parts_apart) {}

  bool KeepsPartsApart() const override { return keeps_parts_apart_; }
  void Open(bool, std::uint32_t count) override { parts.resize(count); }
  void Write(Part part, std::string_view, std::string_view text) override {
    for (; !text.empty(); text = text.substr(text.find('\n') + 1)) {
      parts.at(part.partition).push_back(Numbered::Parse(text));
    }
  }

  std::vector<std::vector<Numbered>> parts;

 private:
  bool keeps_parts_apart_;
};

}  // namespace

Numbered Numbered::Parse(std::string_view line) {
  Numbered record;
  const char* const end = line.data() + line.size();
  std::from_chars(std::from_chars(line.data(), end, record.key).ptr + 1, end, record.value);
  return record;
}

std::string Numbered::Line() const { return std::to_string(key) + ' ' + std::to_string(value); }

NaiveJob::NaiveJob(Random& random, unsigned steps, std::vector<std::size_t> family, bool has_values)
    : random_(random),
      steps_(steps),
      family_(std::move(family)),
      has_values_(has_values),
      ties_families_(Has(kSortKeys) && random.OneIn(2)),
      values_read_(random.OneIn(4) && !Has(kCombineAsReducer) ? random.Size(0, 100) : SIZE_MAX),
      failing_(random.OneIn(8) ? static_cast<std::int64_t>(random.Size(100, 5000)) : 0),
      skips_(random.OneIn(2)) {}

void NaiveJob::MayFail(std::int64_t value, int attempt, bool is_mapping) const {
  if (Fails(value) && (attempt == 1 || (is_mapping && skips_))) throw std::runtime_error("planned");
}

int NaiveJob::PartOf(Numbered record, int parts) const {
  const auto family = static_cast<std::int64_t>(family_[record.key]);
  return static_cast<int>((Has(kPartitionByValue) ? record.value : family) % parts);
}

std::int64_t NaiveJob::Digest(std::int64_t digest, Numbered record) const {
  // Such a combiner may leave any number of values.
  if (Has(kCombineAsReducer)) return digest + record.value;
  return (digest * 31 + static_cast<std::int64_t>(record.key) * 7 + record.value) % 1'000'000'007;
}

// Every comparator sorts in reverse.
std::int64_t NaiveJob::RankOf(std::size_t key) const {
  const auto rank = static_cast<std::int64_t>(ties_families_ ? family_[key] : key);
  return Has(kSortKeys) ? -rank : rank;
}

std::int64_t NaiveJob::GroupOf(std::size_t key) const {
  return Has(kGroup) ? static_cast<std::int64_t>(family_[key]) : RankOf(key);
}

NaiveJob::Records NaiveJob::Sort(Records records) const {
  std::ranges::stable_sort(records, {}, [&](const Numbered& record) {
    return std::pair(RankOf(record.key), Has(kSortValues) ? ValueOrder(record.value) : 0);
  });
  return records;
}

NaiveJob::Records NaiveJob::Combine(const Records& sorted) const {
  Records totals;
  for (const Numbered& record : sorted) {
    if (totals.empty() || RankOf(totals.back().key) != RankOf(record.key)) {
      totals.push_back({record.key, 0});
    }
    totals.back() = {std::min(totals.back().key, record.key), totals.back().value + record.value};
  }
  return totals;
}

NaiveJob::Records NaiveJob::Reduce(const Records& sorted) const {
  Records digests;
  std::size_t read = 0;
  for (const Numbered& record : sorted) {
    if (digests.empty() || GroupOf(digests.back().key) != GroupOf(record.key)) {
      digests.push_back(
          {record.key, Has(kReduceWithState) ? static_cast<std::int64_t>(digests.size()) : 0});
      read = 0;
    }
    if (read++ < values_read_) digests.back().value = Digest(digests.back().value, record);
  }
  return digests;
}

// Without a partitioner of the job's own, each group goes to the part that it has in `placed`.
std::vector<NaiveJob::Records> NaiveJob::Partition(const Records& records, const Options& options,
                                                   const std::vector<Records>& placed) const {
  std::map<std::int64_t, int> part_of_group;
  Records in_part_order;
  for (int part = 0; std::cmp_less(part, placed.size()); ++part) {
    for (const Numbered& record : placed[part]) {
      part_of_group[GroupOf(record.key)] = part;
      in_part_order.push_back(record);
    }
  }
  if (options.partitioner == Partitioner::kRange) {
    EXPECT_TRUE(Same(in_part_order, Sort(in_part_order)));
  }
  std::vector<Records> parts(options.reducers);
  for (const Numbered& record : records) {
    parts[placed.empty() ? PartOf(record, options.reducers) : part_of_group[GroupOf(record.key)]]
        .push_back(record);
  }
  return parts;
}

Options NaiveJob::DrawOptions(std::size_t input_bytes) {
  Options options = RandomOptions(random_, input_bytes);
  if (!Has(kMapOnly) && random_.OneIn(2)) options.reducers = static_cast<int>(random_.Size(2, 20));
  options.partitioner =
      random_.Pick({Partitioner::kHash, Partitioner::kRange, Partitioner::kHadoop});
  // Hashing would part the keys that tie.
  if (ties_families_ && !Has(kGroup)) options.partitioner = Partitioner::kRange;
  if (failing_ != 0) {
    options.max_attempts = 2;
    options.max_skipped_records = skips_ ? UINT32_MAX : 0;
  }
  return options;
}

std::vector<NaiveJob::Records> NaiveJob::RunReal(const RealJob& real,
                                                 std::vector<std::string> lines,
                                                 const Options& options, Stats& stats) {
  const auto sink = std::make_shared<NumberedSink>(random_.OneIn(2));
  if (random_.OneIn(2)) {
    const std::string ending = random_.Pick({"\n", "\n", "\r\n", "\r"});
    for (std::string& line : lines) line += ending;
    const StoredLines stored(random_, options, lines);
    const Files files(stored.paths());
    stats = real({.batches = {}, .files = &files}, sink, options);
  } else {
    Input input{.batches = {lines}};
    while (!Has(kMapOnly) && random_.OneIn(3)) {
      const auto rest = input.batches.back();
      input.batches.back() = rest.first(random_.Below(rest.size() + 1));
      input.batches.push_back(rest.subspan(input.batches.back().size()));
    }
    stats = real(input, sink, options);
  }
  return std::move(sink->parts);
}

void NaiveJob::Compare(const RealJob& real) {
  const std::size_t count = family_.size() > 1500 ? 3 * family_.size() : RandomRecordCount(random_);
  std::vector<std::string> lines;
  Records mapped;
  for (const std::size_t key : RandomKeyNumbers(random_, count, family_.size())) {
    const Numbered record{key, has_values_ ? static_cast<std::int64_t>(random_.Below(100'000)) : 0};
    lines.push_back(record.Line());
    if (!skips_ || !Fails(record.value)) mapped.push_back(record);
  }
  const Options options = DrawOptions(count * 32);
  SCOPED_TRACE(fmt::format("{} records, {} keys, {} reducers, {}", count, family_.size(),
                           options.reducers, fmt::join(AsFlags(options), " ")));

  // No other option may move a group from the part that the plainest run gives it.
  const auto placed = std::make_shared<NumberedSink>(false);
  if (options.reducers > 1 && !Has(kPartitionByKey | kPartitionByValue)) {
    real({.batches = {lines}}, placed,
         {.threads = 1,
          .reducers = options.reducers,
          .partitioner = options.partitioner,
          .max_attempts = options.max_attempts,
          .max_skipped_records = options.max_skipped_records});
  }
  std::vector<Records> expected = Partition(mapped, options, placed->parts);

  Stats stats;
  const std::vector<Records> actual = RunReal(real, lines, options, stats);
  ASSERT_EQ(actual.size(), expected.size());
  std::size_t groups = 0;
  std::size_t written = 0;
  for (std::size_t part = 0; part < expected.size(); ++part) {
    Records& records = expected[part];
    if (!Has(kMapOnly)) records = Sort(records);
    if (Has(kCombine | kCombineAsReducer)) records = Combine(records);
    const Records digests = Reduce(records);
    if (Has(kReduce | kReduceWithState)) records = digests;
    ASSERT_TRUE(Same(actual[part], records)) << "in part " << part;
    groups += digests.size();
    written += records.size();
  }
  EXPECT_EQ(stats.counters.at("MAP_OUTPUT_RECORDS"), mapped.size());
  if (Has(kMapOnly)) return;
  EXPECT_EQ(stats.counters.at("REDUCE_INPUT_GROUPS"), groups);
  EXPECT_EQ(stats.counters.at("REDUCE_OUTPUT_RECORDS"), written);
}

}  // namespace spillway::test
