#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/options.h>
#include <spillway/records.h>

#include "row_table.h"

namespace spillway::jobs {

// FILE:KEY[=KEY]
struct LookupSpec {
  static LookupSpec Parse(std::string_view text);

  Files files;
  std::string input_key, file_key;
};

// What --lookup adds to each record: the fields of the row of a file that has its key.
class FileLookup final : public Lookup {
 public:
  FileLookup(const LookupSpec& spec, const RecordOptions& options);

  const std::string& input_key() const { return spec_.input_key; }

  // Reads the fields that are in use, and returns the memory that they take.
  std::uint64_t Load(const Options& options, std::uint64_t max_bytes);

  std::vector<std::string> Names() const override;
  std::size_t Use(std::string_view name) override;
  void Find(std::span<const std::string_view> keys, std::size_t field,
            std::span<std::string_view> values) const override;

 private:
  LookupSpec spec_;
  RecordReader reader_;
  std::vector<TextField> cells_;
  RowTable table_;
};

}  // namespace spillway::jobs
