#pragma once

#include <functional>
#include <optional>
#include <string>

#include "scope.h"

namespace spillway::workflow {

// The text with what `give` makes of each expression. Throws Error(kUsage) if that is too long.
std::string Fill(const Template& text, const std::function<std::string(const Expression&)>& give);

// Works out the expressions of one text, and the parameters on which they draw.
class Evaluation {
 public:
  explicit Evaluation(const Scope& scope) : definition_(&scope.definition), run_(scope.run) {}

  // Nothing if only a run can tell. Throws Error(kUsage).
  std::optional<Value> Try(const Expression& expression);
  // As in Rendering.
  const std::string& gap() const { return gap_; }

  // The rest is for functions.
  const Definition& definition() const { return *definition_; }
  // Before the run, this makes Try give nothing.
  const RunRecord& run() const;
  std::optional<std::string> FindParameter(const std::string& name);

 private:
  struct NotYetKnown {};

  Value Evaluate(const Expression& expression);
  Value Operate(const Expression& operation);
  std::string Expand(const Template& text, const Definition& definition, const std::string& name);
  [[noreturn]] void RefuseParameter(const std::string& name) const;
  void NoteIfGap(const Value& value, const std::string& origin);

  const Definition* definition_;
  const RunRecord* run_;
  std::string gap_;
  Words expanding_;
  int steps_ = 0;
};

}  // namespace spillway::workflow
