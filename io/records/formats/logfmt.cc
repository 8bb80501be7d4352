// Lines of key=value and key="quoted value". A key alone has the value "true".
#include <string>

#include "json_text.h"
#include "named_fields.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

class LogfmtParser final : public NamedFieldParser {
 public:
  using NamedFieldParser::NamedFieldParser;

  void Parse(Batch& batch) override {
    ClearFields(batch, wanted());
    for (const std::size_t row : batch.live()) {
      if (!ParseLine(batch, row)) batch.Reject(row, "not logfmt: it has no key=value");
    }
  }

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

  bool ParseLine(Batch& batch, std::size_t row) {
    bool has_pair = false;
    names_.clear();
    for (std::string_view line = batch.line(row); !line.empty();) {
      TakeWhile(line, [](char byte) { return !IsKeyByte(byte); });
      const std::string_view key = TakeWhile(line, IsKeyByte);
      if (key.empty()) break;
      const bool has_value = Consume(line, "=");
      const bool is_quoted = has_value && Consume(line, "\"");
      const std::string_view value =
          is_quoted ? TakeQuoted(line)
                    : TakeWhile(line, [](char byte) { return byte == '=' || IsKeyByte(byte); });
      has_pair |= has_value;
      if (names_column()) names_.append(key).push_back('\0');
      const std::optional<std::size_t> index = IndexOf(key);
      if (!index) continue;
      batch[See(*index)][row] = !has_value  ? batch.Store("true")
                                : is_quoted ? Unescaped(value, batch)
                                            : value;
    }
    if (names_column()) batch[*names_column()][row] = batch.Store(names_);
    return has_pair;
  }

  std::string names_;
};

}  // namespace

SyntaxPtr LogfmtSyntax() { return std::make_shared<NamedFieldSyntax<LogfmtParser>>(); }

}  // namespace spillway::records
