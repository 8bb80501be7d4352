#include "scope.h"

#include <algorithm>

#include "evaluation.h"
#include "streaming/hadoop_flags.h"

namespace spillway::workflow {
namespace {

void LookForMistakes(const Scope& scope, const Expression& expression) {
  for (const Expression& operand : expression.operands) LookForMistakes(scope, operand);
  const auto is_literal = [](const Expression& operand) {
    return operand.kind == Expression::Kind::kLiteral;
  };
  if (expression.kind != Expression::Kind::kOperator &&
      std::ranges::all_of(expression.operands, is_literal)) {
    Evaluation(scope).Try(expression);
  }
}

}  // namespace

Rendering Scope::Render(const Template& text, const Escape& escape) const {
  Evaluation evaluation(*this);
  Rendering rendering;
  rendering.text = Fill(text, [&](const Expression& expression) -> std::string {
    if (run == nullptr) LookForMistakes(*this, expression);
    const std::optional<Value> value = evaluation.Try(expression);
    rendering.is_known &= value.has_value();
    if (!value) return "_";
    return escape ? escape(value->AsText()) : value->AsText();
  });
  rendering.gap = evaluation.gap();
  return rendering;
}

std::string Scope::Constant(const Template& text) const {
  const Rendering rendering = Render(text);
  if (!rendering.is_known) {
    text.place.Refuse("this must be known before the run, so it can use only parameters");
  }
  return rendering.text;
}

bool Scope::Holds(const Template& condition) const {
  const Rendering rendering = Render(condition);
  bool holds = false;
  condition.place.Blame(
      [&] { holds = rendering.is_known && Value::OfText(rendering.text).AsTruth(); });
  return holds;
}

std::filesystem::path Scope::LogDirectory() const {
  std::filesystem::path path;
  if (const std::optional<Template>& given = definition.log_directory) {
    const std::string uri = Constant(*given);
    given->place.Blame([&] { path = PathOf(uri); });
  }
  return path;
}

std::filesystem::path Scope::PathOf(std::string_view uri) const {
  const std::string local = jobs::streaming::LocalPath(uri);
  if (local.empty()) ThrowUsage("the path is empty");
  if (local.starts_with("~/") || local.starts_with('$')) {
    ThrowUsage("no shell expands the start of {}; write it out, or put ./ before such a name",
               Excerpt(local));
  }
  return (definition.directory() / local / "").lexically_normal().parent_path();
}

}  // namespace spillway::workflow
