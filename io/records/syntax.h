// What each record format provides.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/records.h>

#include "batch.h"
#include "record_file.h"

namespace spillway::records {

// Where records name their own fields, this one holds each record's names, each before a NUL.
inline constexpr std::string_view kFieldNames = "_fields";

struct WantedField {
  std::string name;
  TextField column;
};
using WantedFields = std::span<const WantedField>;

// Finds the wanted fields of a batch. Whether it accepts a record must not depend on which those
// are. Each thread has its own.
class Parser {
 public:
  virtual ~Parser() = default;

  virtual void Parse(Batch& batch) = 0;
  // Whether any record so far had the wanted field with this index.
  virtual bool HasSeen(std::size_t /*index*/) const { return true; }
};

// All threads share one.
class Syntax {
 public:
  virtual ~Syntax() = default;

  // Empty if the records name their own fields.
  virtual std::vector<std::string> Names() const { return {}; }
  virtual bool records_name_fields() const { return false; }
  // The name to want the field by, unless there can be no such field.
  virtual std::optional<std::string> Find(std::string_view name) const;

  // As --time takes it, or empty.
  virtual std::string time() const { return {}; }
  virtual bool dash_is_null() const { return false; }
  // Whether a record that does not fit is filtered out rather than rejected.
  virtual bool is_selective() const { return false; }

  // Completes the layout from the text at the start of a file, and takes any header off the text's
  // front. Returns false to see more of it, and throws Error if the file lacks a wanted field.
  virtual bool LayOut(const FileStart& /*start*/, std::string_view& /*text*/, WantedFields,
                      FileLayout& /*layout*/) const {
    return true;
  }
  virtual bool may_have_quotes() const { return false; }

  virtual std::unique_ptr<Parser> MakeParser(WantedFields wanted) const = 0;
};
using SyntaxPtr = std::shared_ptr<const Syntax>;

// The place of the name, or else of the only one that differs from it just in letter case.
std::optional<std::size_t> FindName(std::span<const std::string> names, std::string_view name);

// Throws Error(kUsage), listing the names.
[[noreturn]] void ThrowNoField(std::string_view where, std::string_view name,
                               std::span<const std::string> names);

// Throws Error(kUsage) if the options name no format, or do not suit it.
SyntaxPtr MakeSyntax(const RecordOptions& options, const FileStart& sample);

SyntaxPtr NginxSyntax(std::string_view log_format);
SyntaxPtr ApacheSyntax(std::string_view log_format);
SyntaxPtr JsonSyntax();
SyntaxPtr LogfmtSyntax();
SyntaxPtr SyslogSyntax();
SyntaxPtr RegexSyntax(std::string_view pattern);
SyntaxPtr PositionalSyntax(std::optional<char> delimiter, std::vector<std::string> columns,
                           const FileStart& sample);
SyntaxPtr TableSyntax(bool is_csv, std::optional<char> delimiter, std::vector<std::string> columns,
                      std::uint64_t header_line, const FileStart& sample);

// Sets every row of the wanted fields to null.
void ClearFields(Batch& batch, WantedFields wanted);

// Null for a "-" in padded text. Dashes come at random, so this takes no branch on them.
inline std::string_view WithoutDash(std::string_view value) {
  const std::size_t is_dash = std::size_t{value.size() == 1} & std::size_t{*value.data() == '-'};
  return {value.data(), value.size() - is_dash};
}

}  // namespace spillway::records
