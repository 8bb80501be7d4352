#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/records.h>

#include "record_command.h"
#include "row_writer.h"

namespace spillway::jobs {

// What is printed of a record: the fields that were named, all of them if only an output format
// was, and otherwise its own text.
class Selection {
 public:
  Selection(RecordCommand& command, RecordReader& reader, std::vector<std::string> names);

  LinesFormat format() const { return {header_}; }
  // The view is of `scratch`.
  std::string_view Line(Row row, ByteBuffer& scratch) const;

 private:
  std::vector<TextField> fields_;
  std::optional<RowWriter> writer_;
  std::string header_;
};

}  // namespace spillway::jobs
