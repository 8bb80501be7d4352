#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/main.h>
#include <spillway/records.h>

namespace spillway::jobs {

// The flags that all record commands share.
struct RecordFlags {
  RecordOptions reading;
  std::vector<std::string> lookups;
  std::string lookup_format;
  std::uint64_t lookup_header_line = 0;

  std::string rejects;
  std::string max_rejects = "0";

  std::string output_format;
  bool no_header = false;
  bool raw_csv = false;

  // Whether any was given.
  bool HasAny() const;
};

// Those that say how to read a record. They point into `flags`, as the others do.
std::vector<Flag> FormatFlags(RecordFlags& flags);
// Adds all of them to a command's own.
std::vector<Flag> WithRecordFlags(std::vector<Flag> own, RecordFlags& flags);

// Throws Error(kUsage) if an item is empty.
std::vector<std::string> SplitList(std::string_view list);
// A flag whose comma-separated items add up when it is repeated.
Flag ListFlag(std::string names, std::string help, std::vector<std::string>& items,
              std::string value_name = "FIELDS");

// A number in units of 10 to the power of -`places`, or -1 if the text is not such a number.
std::int64_t ScaledAmount(std::string_view text, int places);

[[noreturn]] void ThrowUsage(const std::string& message);

}  // namespace spillway::jobs
