#include "evaluation.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "functions.h"

namespace spillway::workflow {
namespace {

constexpr std::size_t kMaxTextBytes = 1 << 20;
constexpr std::size_t kMaxParameterDepth = 20;
constexpr int kMaxEvaluationSteps = 10'000;

Value Combine(std::string_view symbol, const Value& left, const Value& right) {
  if (symbol == "[") return left.At(right.AsText());
  if (symbol == "==") return Value::OfTruth(left.Equals(right));
  if (symbol == "!=") return Value::OfTruth(!left.Equals(right));
  if (symbol == "<") return Value::OfTruth(left.Compare(right) < 0);
  if (symbol == "<=") return Value::OfTruth(left.Compare(right) <= 0);
  if (symbol == ">") return Value::OfTruth(left.Compare(right) > 0);
  if (symbol == ">=") return Value::OfTruth(left.Compare(right) >= 0);
  const Value::Number a = left.AsNumber();
  const Value::Number b = right.AsNumber();
  if (symbol == "+") return Value::OfNumber(a + b);
  if (symbol == "-") return Value::OfNumber(a - b);
  if (symbol == "*") return Value::OfNumber(a * b);
  return Value::OfNumber(symbol == "/" ? a / b : std::fmod(a, b));
}

}  // namespace

std::string Fill(const Template& text, const std::function<std::string(const Expression&)>& give) {
  std::string filled;
  text.place.Blame([&] {
    auto next = text.expressions.begin();
    for (const char& letter : text.skeleton) {
      filled += letter == Template::kSlot ? give(*next++) : std::string(1, letter);
      if (filled.size() > kMaxTextBytes) ThrowUsage("this text comes to over 1 MiB");
    }
    if (filled.contains('\0')) ThrowUsage("a value has a zero byte in it");
  });
  return filled;
}

std::optional<Value> Evaluation::Try(const Expression& expression) {
  const Definition* const outermost = definition_;
  try {
    Value value = Evaluate(expression);
    NoteIfGap(value, "an expression");
    return value;
  } catch (const NotYetKnown&) {
    definition_ = outermost;
    expanding_.clear();
    return std::nullopt;
  }
}

const RunRecord& Evaluation::run() const {
  if (run_ == nullptr) throw NotYetKnown();
  return *run_;
}

Value Evaluation::Evaluate(const Expression& expression) {
  if (++steps_ > kMaxEvaluationSteps) {
    ThrowUsage("working this out takes over {} steps", kMaxEvaluationSteps);
  }
  if (expression.kind == Expression::Kind::kLiteral) return expression.literal;
  if (expression.kind == Expression::Kind::kOperator) return Operate(expression);
  if (expression.kind == Expression::Kind::kParameter) {
    const std::optional<std::string> text = FindParameter(expression.name);
    if (!text) RefuseParameter(expression.name);
    return Value::OfText(*text);
  }
  std::vector<Value> arguments;
  arguments.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) arguments.push_back(Evaluate(operand));
  const Value result = FunctionNamed(expression.name).call(*this, arguments);
  NoteIfGap(result, expression.name + "()");
  return result;
}

Value Evaluation::Operate(const Expression& operation) {
  const std::string& symbol = operation.name;
  const auto operand = [&](std::size_t index) { return Evaluate(operation.operands[index]); };
  if (symbol == "?") {
    // To ask whether something is empty is not to use it.
    const std::string gap_before = gap_;
    const bool is_true = operand(0).AsTruth();
    gap_ = gap_before;
    return operand(is_true ? 1 : 2);
  }
  if (symbol == "!") return Value::OfTruth(!operand(0).AsTruth());
  if (symbol == "empty") return Value::OfTruth(operand(0).is_empty());
  if (symbol == "&&") return Value::OfTruth(operand(0).AsTruth() && operand(1).AsTruth());
  if (symbol == "||") return Value::OfTruth(operand(0).AsTruth() || operand(1).AsTruth());
  const Value left = operand(0);
  const Value right = operand(1);
  const Value result = Combine(symbol, left, right);
  if (symbol == "[") NoteIfGap(result, "the key " + right.AsText());
  return result;
}

std::optional<std::string> Evaluation::FindParameter(const std::string& name) {
  std::optional<std::string> text;
  if (const std::optional<ParameterOrigin> origin = definition_->FindParameter(name)) {
    text = Expand(origin->text, *origin->definition, name);
    // It keeps the value that it had when the sub-workflow began, though its gaps are found anew.
    if (origin->passed_to != nullptr && run_ != nullptr) {
      const history::Properties& then = (*run_)[origin->passed_to->action_name()].data;
      if (then.contains(name)) text = then.at(name);
    }
  }
  NoteIfGap(Value::OfText(text.value_or("")), "the parameter " + name);
  return text;
}

std::string Evaluation::Expand(const Template& text, const Definition& definition,
                               const std::string& name) {
  const std::string full_name = definition_->prefix + name;
  if (std::ranges::contains(expanding_, full_name)) ThrowUsage("{} refers to itself", name);
  if (expanding_.size() == kMaxParameterDepth) {
    ThrowUsage("parameters refer to one another at most {} deep", kMaxParameterDepth);
  }
  expanding_.push_back(full_name);
  const Definition* const outer = std::exchange(definition_, &definition);
  std::string expanded = Fill(text, [&](const Expression& expression) {
    const Value value = Evaluate(expression);
    NoteIfGap(value, "an expression in " + name);
    return value.AsText();
  });
  definition_ = outer;
  expanding_.pop_back();
  return expanded;
}

void Evaluation::RefuseParameter(const std::string& name) const {
  for (const auto& [other, parameter] : definition_->parameters) {
    if (!records::EqualIgnoringCase(name, other)) continue;
    ThrowUsage("there is no parameter {}, only {}: letter case counts", name, other);
  }
  if (definition_->caller != nullptr) {
    ThrowUsage("there is no parameter {}; pass it in the sub-workflow's <configuration>", name);
  }
  ThrowUsage("there is no parameter {0}; set it in job.properties, or with -D {0}=VALUE", name);
}

void Evaluation::NoteIfGap(const Value& value, const std::string& origin) {
  if (gap_.empty() && value.is_blank()) gap_ = origin;
}

}  // namespace spillway::workflow
