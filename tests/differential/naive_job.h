// A job of any types, as numbers: a key is its place among the job's sorted keys, and a value is
// the number that it encodes. One plain implementation then serves them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/files.h>
#include <spillway/options.h>
#include <spillway/sink.h>
#include <spillway/stats.h>

#include "support/random.h"

namespace spillway::test {

// As a line of input or output, it is the two numbers with a space between them.
struct Numbered {
  static Numbered Parse(std::string_view line);
  std::string Line() const;
  friend bool operator==(const Numbered&, const Numbered&) = default;
  friend void PrintTo(const Numbered& record, std::ostream* out) { *out << record.Line(); }

  std::size_t key = 0;
  std::int64_t value = 0;
};

// The steps that a job has.
enum Steps : unsigned {
  kNoSteps = 0,
  kMapOnly = 1 << 0,
  kCombine = 1 << 1,
  kCombineAsReducer = 1 << 2,
  kReduce = 1 << 3,
  kReduceWithState = 1 << 4,
  kSortKeys = 1 << 5,
  kGroup = 1 << 6,
  kSortValues = 1 << 7,
  kPartitionByKey = 1 << 8,
  kPartitionByValue = 1 << 9,
};

// What each step does. The real job calls these too, so only the engine's work is in question.
class NaiveJob {
 public:
  // `family[key]` rises with the key. GroupBy groups by it, and a comparator may tie within it.
  NaiveJob(Random& random, unsigned steps, std::vector<std::size_t> family, bool has_values);

  bool ties_families() const { return ties_families_; }
  std::size_t values_read() const { return values_read_; }
  // Throws for the records that are to be retried or skipped.
  void MayFail(std::int64_t value, int attempt, bool is_mapping) const;
  static int ValueOrder(std::int64_t value) { return static_cast<int>(value % 5) - 2; }
  int PartOf(Numbered record, int parts) const;
  // Shows which records a reducer saw, and in what order.
  std::int64_t Digest(std::int64_t digest, Numbered record) const;

  // The real job, on lines in memory, in batches or in files.
  struct Input {
    std::vector<std::span<const std::string>> batches;
    const Files* files = nullptr;
  };
  using RealJob = std::function<Stats(const Input&, const SinkPtr&, const Options&)>;

  // Draws records and options, and expects the same from `real` as from plain code.
  void Compare(const RealJob& real);

 private:
  using Records = std::vector<Numbered>;

  bool Has(unsigned steps) const { return (steps_ & steps) != 0; }
  bool Fails(std::int64_t value) const { return failing_ != 0 && value % failing_ == 1; }
  std::int64_t RankOf(std::size_t key) const;
  std::int64_t GroupOf(std::size_t key) const;

  Options DrawOptions(std::size_t input_bytes);
  std::vector<Records> RunReal(const RealJob& real, std::vector<std::string> lines,
                               const Options& options, Stats& stats);
  std::vector<Records> Partition(const Records& records, const Options& options,
                                 const std::vector<Records>& placed) const;
  Records Sort(Records records) const;
  Records Combine(const Records& sorted) const;
  Records Reduce(const Records& sorted) const;

  Random& random_;
  unsigned steps_;
  std::vector<std::size_t> family_;
  bool has_values_;
  bool ties_families_;
  std::size_t values_read_;
  std::int64_t failing_;
  bool skips_;
};

}  // namespace spillway::test
