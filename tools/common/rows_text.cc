#include "rows_text.h"

#include <memory>
#include <string_view>

#include "records/terminal_sinks.h"

namespace spillway::tools {
namespace {

class StringSink final : public Sink {
 public:
  explicit StringSink(std::string& text) : text_(text) {}
  void Write(Part, std::string_view, std::string_view bytes) override { text_ += bytes; }

 private:
  std::string& text_;
};

}  // namespace

std::string RowsText(const TextTable& table, jobs::RowStyle style) {
  const jobs::RowWriter writer(style, table.columns, true);
  ByteBuffer lines;
  lines.Append(writer.header());
  for (const std::vector<std::string>& row : table.rows) {
    writer.Append(std::vector<std::string_view>(row.begin(), row.end()), lines);
  }
  if (style != jobs::RowStyle::kTable) return std::string(lines.view());
  std::string text;
  const SinkPtr lined_up = jobs::TableSink(std::make_shared<StringSink>(text), table.columns);
  lined_up->Write({}, "", lines.view());
  lined_up->Commit();
  return text;
}

}  // namespace spillway::tools
