#include "selection.h"

namespace spillway::jobs {

Selection::Selection(RecordCommand& command, RecordReader& reader, std::vector<std::string> names) {
  const RecordFlags& flags = command.flags();
  if (names.empty() && flags.output_format.empty()) {
    fields_ = {reader.Line()};
    const std::string header = reader.RequireOneHeader();
    if (!header.empty() && !flags.no_header) header_ = header + '\n';
    command.WriteLines();
    return;
  }
  if (names.empty()) names = command.AllNames(reader);
  std::vector<OutputColumn> columns;
  for (const std::string& name : names) {
    fields_.push_back(reader.Text(name));
    columns.push_back({name});
  }
  header_ = writer_.emplace(command.WriteRows(columns)).header();
}

std::string_view Selection::Line(Row row, ByteBuffer& scratch) const {
  scratch.Truncate(0);
  if (writer_) {
    OpenRow cells(*writer_, scratch);
    for (const TextField field : fields_) cells.Add(row[field]);
    cells.Close();
  } else {
    scratch.Append(row[fields_[0]]);
    scratch.Append('\n');
  }
  return scratch.view();
}

}  // namespace spillway::jobs
