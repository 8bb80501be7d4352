// Records whose fields are a pattern's named groups.
#include <utility>

#include "regex.h"
#include "syntax.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

class RegexParser final : public Parser {
 public:
  RegexParser(const Regex& regex, WantedFields wanted) : regex_(regex) {
    for (const auto& [number, name] : regex.NamedGroups()) {
      for (const WantedField& field : wanted) {
        if (field.name == name) groups_.emplace_back(number, field.column);
      }
    }
    wanted_.assign(wanted.begin(), wanted.end());
  }

  void Parse(Batch& batch) override {
    ClearFields(batch, wanted_);
    batch.Keep([&](std::size_t row) {
      const Regex::Outcome outcome = regex_.Search(batch.line(row));
      if (outcome == Regex::Outcome::kTooCostly) {
        batch.Reject(row, std::string(Regex::kTooCostlyReason));
      }
      if (outcome != Regex::Outcome::kMatch) return false;
      for (const auto& [number, column] : groups_) {
        // With (?J), several groups share a name.
        if (batch[column][row].empty()) batch[column][row] = regex_.Group(number);
      }
      return true;
    });
  }

 private:
  Regex regex_;
  std::vector<WantedField> wanted_;
  std::vector<std::pair<std::size_t, TextField>> groups_;
};

class RegexFormat final : public Syntax {
 public:
  explicit RegexFormat(std::string_view pattern) : regex_(pattern) {
    if (pattern.empty()) ThrowUsage("the regex format needs a pattern, as in regex:(?<id>[0-9]+)");
  }

  std::vector<std::string> Names() const override {
    std::vector<std::string> names;
    for (const auto& [number, name] : regex_.NamedGroups()) {
      if (!std::ranges::contains(names, name)) names.push_back(name);
    }
    return names;
  }

  bool is_selective() const override { return true; }

  std::unique_ptr<Parser> MakeParser(WantedFields wanted) const override {
    return std::make_unique<RegexParser>(regex_, wanted);
  }

 private:
  Regex regex_;
};

}  // namespace

SyntaxPtr RegexSyntax(std::string_view pattern) { return std::make_shared<RegexFormat>(pattern); }

}  // namespace spillway::records
