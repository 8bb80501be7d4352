// Lines of key=value and key="quoted value". A key alone has the value "true".
#include "json_text.h"
#include "named_fields.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

class LogfmtParser final : public NamedFieldParser {
 public:
  using NamedFieldParser::NamedFieldParser;

 private:
  static bool IsKeyByte(char byte) { return static_cast<unsigned char>(byte) > ' ' && byte != '='; }

  // A quote that never closes runs to the end of the line.
  static std::string_view TakeQuoted(std::string_view& line) {
    std::size_t at = line.find('"');
    while (at != line.npos && IsEscaped(line.substr(0, at))) {
      at = line.find('"', at + 1);
    }
    const std::string_view value = line.substr(0, at);
    line.remove_prefix(std::min(value.size() + 1, line.size()));
    return value;
  }

  bool ParseLine(Batch& batch, std::size_t row) override {
    bool has_pair = false;
    for (std::string_view line = batch.line(row); !line.empty();) {
      TakeWhile(line, [](char byte) { return !IsKeyByte(byte); });
      const std::string_view key = TakeWhile(line, IsKeyByte);
      if (key.empty()) break;
      AddName(key);
      std::string_view* const column = See(key, batch);
      if (!Consume(line, "=")) {
        if (column == nullptr) continue;
        column[row] = batch.Store("true");
        DoNotLearn();
        continue;
      }
      has_pair = true;
      const bool is_quoted = Consume(line, "\"");
      const std::string_view value =
          is_quoted ? TakeQuoted(line)
                    : TakeWhile(line, [](char byte) { return byte == '=' || IsKeyByte(byte); });
      if (column != nullptr) column[row] = is_quoted ? Unescaped(value, batch) : value;
      AddLeaf({value.data(), line.data()}, is_quoted ? LeafKind::kString : LeafKind::kWord, column,
              "", key);
    }
    if (!has_pair) batch.Reject(row, "not logfmt: it has no key=value");
    return has_pair;
  }
};

}  // namespace

SyntaxPtr LogfmtSyntax() { return std::make_shared<NamedFieldSyntax<LogfmtParser>>(); }

}  // namespace spillway::records
