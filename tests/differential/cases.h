// What every differential test draws: its cases, their settings and the way their input is stored.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include <spillway/options.h>

#include "support/fifo.h"
#include "support/random.h"
#include "support/scratch_directory.h"

namespace spillway::test {

// Runs `quick` cases, or `many` in the long form, and stops at a failure. Each has the next seed,
// so SPILLWAY_TEST_SEED=N SPILLWAY_TEST_CASES=1 repeats one.
void ForEachCase(std::size_t quick, std::size_t many, const std::function<void(Random&)>& check);

// Mostly few, so that a case takes milliseconds; now and then enough for tables to grow.
std::size_t RandomRecordCount(Random& random);

// Numbers below `keys`: even, skewed, in stretches, ascending or descending.
std::vector<std::size_t> RandomKeyNumbers(Random& random, std::size_t count, std::size_t keys);

// Options that do not change a result, scaled to give this input up to dozens of runs and splits.
Options RandomOptions(Random& random, std::size_t input_bytes);
// Those that the command line has.
std::vector<std::string> AsFlags(const Options& options);

// Lines, with their endings, cut into plain files, compressed files and pipes. Read them once,
// under these options.
class StoredLines {
 public:
  StoredLines(Random& random, const Options& options, const std::vector<std::string>& lines,
              const std::string& header = "", std::size_t most_files = 4);

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  ScratchDirectory scratch_;
  std::list<FedFifo> pipes_;
  std::vector<std::string> paths_;
};

std::size_t TotalBytes(const std::vector<std::string>& lines);

}  // namespace spillway::test
