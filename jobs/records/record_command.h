#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <spillway/main.h>
#include <spillway/records.h>

#include "file_lookup.h"
#include "record_flags.h"
#include "row_writer.h"

namespace spillway::jobs {

// What the record commands share: their readers, their output, and the account of every record.
class RecordCommand {
 public:
  // Runs `body`, which commits the output, and completes the rejects file and the counters.
  static Stats Perform(const RecordFlags& flags, const Command& command,
                       const std::function<Stats(RecordCommand&)>& body);

  const RecordFlags& flags() const { return flags_; }
  const Files& input() const { return command_.input; }

  // The options for a reader whose records are accounted for, with the flags' stages or without.
  RecordOptions MainOptions();
  RecordOptions SideOptions();

  // Every field, even one that appears late. That may take a pass over the input.
  std::vector<std::string> AllNames(RecordReader& reader);

  // Call one of these two, once.
  RowWriter WriteRows(const std::vector<OutputColumn>& columns);
  void WriteLines();

  // The job's options, less any memory that tables hold. Loads the lookups, so ask for all fields
  // first.
  const Options& options();
  // How much of the budget a table may take, and then that it has.
  std::uint64_t spare_bytes() const;
  void SetAside(std::uint64_t bytes);

  template <class J, class Input, class Format>
  Stats Run(const J& job, const Input& input, Format format) {
    return spillway::Run(job, input, Formatted(sink_, std::move(format)), options());
  }

 private:
  RecordCommand(const RecordFlags& flags, const Command& command);

  std::shared_ptr<FileLookup> OpenLookup(LookupSpec& spec);
  RowStyle ChooseStyle() const;
  void Account(const RecordCounts& counts);
  void Report(Stats& stats) const;

  const RecordFlags& flags_;
  const Command& command_;
  Options options_;
  SinkPtr sink_;
  SinkPtr rejects_;
  std::vector<RecordOptions::KeyedLookup> lookups_;
  std::vector<std::shared_ptr<FileLookup>> unloaded_;

  // One of these two is zero.
  std::uint64_t max_rejects_ = 0;
  std::int64_t max_rejects_per_hundred_million_ = 0;
  RecordCounts counts_;
};

// Main for a record command. Its flags follow the program's own.
int RecordMain(Program program, int argc, char** argv,
               const std::function<Stats(RecordCommand&)>& body);

}  // namespace spillway::jobs
