#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "syntax.h"

namespace spillway::records {

// The base of a parser for records that name their own fields.
class NamedFieldParser : public Parser {
 public:
  explicit NamedFieldParser(WantedFields wanted)
      : wanted_(wanted.begin(), wanted.end()), has_seen_(wanted.size()) {
    for (std::size_t index = 0; index < wanted_.size(); ++index) {
      indexes_.emplace(wanted_[index].name, index);
    }
    if (const auto index = IndexOf(kFieldNames)) names_column_ = See(*index);
  }

  bool HasSeen(std::size_t index) const override { return has_seen_[index]; }

 protected:
  WantedFields wanted() const { return wanted_; }
  const std::optional<TextField>& names_column() const { return names_column_; }

  std::optional<std::size_t> IndexOf(std::string_view name) const {
    const auto found = indexes_.find(name);
    return found != indexes_.end() ? std::optional(found->second) : std::nullopt;
  }

  TextField See(std::size_t index) {
    has_seen_[index] = true;
    return wanted_[index].column;
  }

 private:
  std::vector<WantedField> wanted_;
  std::unordered_map<std::string_view, std::size_t> indexes_;
  std::vector<bool> has_seen_;
  std::optional<TextField> names_column_;
};

template <class FieldParser>
class NamedFieldSyntax final : public Syntax {
 public:
  bool records_name_fields() const override { return true; }

  std::unique_ptr<Parser> MakeParser(WantedFields wanted) const override {
    return std::make_unique<FieldParser>(wanted);
  }
};

}  // namespace spillway::records
