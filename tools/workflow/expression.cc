#include "expression.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <utility>

#include "functions.h"
#include "place.h"

namespace spillway::workflow {
namespace {

using records::Consume;
using records::TakeWhile;

// It also bounds the depth of recursion, here and in evaluation.
constexpr int kMaxTokens = 256;

struct BinaryOperator {
  std::string_view symbol;
  std::string_view word;
  int precedence;
};

// A symbol comes before any that begins it.
constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"||", "or", 1},
    {"&&", "and", 2},
    {"==", "eq", 3},
    {"!=", "ne", 3},
    {"<=", "le", 4},
    {">=", "ge", 4},
    {"<", "lt", 4},
    {">", "gt", 4},
    {"+", "+", 5},
    {"-", "-", 5},
    {"*", "*", 6},
    {"/", "div", 6},
    {"%", "mod", 6},
});

bool IsInWord(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

// A parameter's name may have dots, like a number.
bool IsInName(char letter) { return IsInWord(letter) || letter == '.'; }

template <class... Operands>
Expression Operation(std::string_view symbol, Operands... operands) {
  Expression operation{Expression::Kind::kOperator, std::string(symbol)};
  (operation.operands.push_back(std::move(operands)), ...);
  return operation;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view& text) : rest_(text) {}

  Expression Whole() {
    Expression whole = Choice();
    Expect("}");
    return whole;
  }

 private:
  Expression Choice() {
    Expression condition = Binary(1);
    if (!Take("?")) return condition;
    Expression if_true = Choice();
    Expect(":");
    return Operation("?", std::move(condition), std::move(if_true), Choice());
  }

  Expression Binary(int least_precedence) {
    for (Expression left = Unary();;) {
      const auto* const found = std::ranges::find_if(kBinaryOperators, [&](const auto& binary) {
        return binary.precedence >= least_precedence && (Take(binary.symbol) || Take(binary.word));
      });
      if (found == kBinaryOperators.end()) return left;
      left = Operation(found->symbol, std::move(left), Binary(found->precedence + 1));
    }
  }

  Expression Unary() {
    if (Take("!") || Take("not")) return Operation("!", Unary());
    if (Take("empty")) return Operation("empty", Unary());
    if (Take("-")) return Operation("-", Expression(), Unary());
    for (Expression operand = Primary();;) {
      if (Take("[")) {
        operand = Operation("[", std::move(operand), Choice());
        Expect("]");
      } else if (Take(".")) {
        const Value key = Value::OfText(std::string(TakeWhile(rest_, IsInWord)));
        if (key.is_empty()) RefuseRest("a key");
        operand = Operation("[", std::move(operand), Expression{.literal = key});
      } else {
        return operand;
      }
    }
  }

  Expression Primary() {
    if (Take("(")) {
      Expression inner = Choice();
      Expect(")");
      return inner;
    }
    for (const std::string_view quote : {"'", "\""}) {
      if (Take(quote)) return {.literal = Value::OfText(TextUpTo(quote))};
    }
    std::string name(TakeWhile(rest_, IsInName));
    if (name.empty()) RefuseRest("a value");
    if (records::IsDigit(name.front()) || name.front() == '.') {
      return {.literal = Value::OfNumber(Value::OfText(name).AsNumber())};
    }
    if (const std::optional<Value> constant = ConstantNamed(name)) return {.literal = *constant};
    // Any other colon belongs to a choice.
    if (std::string_view after = rest_; Consume(after, ":")) {
      const std::string_view word = TakeWhile(after, IsInWord);
      if (!word.empty() && records::Trimmed(after).starts_with('(')) {
        name += ':' + std::string(word);
        rest_ = after;
      }
    }
    return Take("(") ? Call(name) : Expression{Expression::Kind::kParameter, name};
  }

  Expression Call(const std::string& name) {
    const std::size_t count = FunctionNamed(name).argument_count;
    Expression call{Expression::Kind::kCall, name};
    while (!Take(")")) {
      if (!call.operands.empty() && !Take(",")) RefuseRest(", or )");
      call.operands.push_back(Choice());
    }
    if (call.operands.size() != count) {
      ThrowUsage("{} takes {} argument{}", name, count, count == 1 ? "" : "s");
    }
    return call;
  }

  std::string TextUpTo(std::string_view quote) {
    std::string text;
    for (; !Consume(rest_, quote); rest_.remove_prefix(1)) {
      if (rest_.empty()) ThrowUsage("a quote does not close in ${{...}}");
      if (rest_.starts_with("\\\\") || rest_.starts_with("\\'") || rest_.starts_with("\\\"")) {
        rest_.remove_prefix(1);
      }
      text += rest_.front();
    }
    return text;
  }

  bool Take(std::string_view token) {
    TakeWhile(rest_, [](char letter) { return records::IsBlank(letter) || letter == '\n'; });
    std::string_view after = rest_;
    if (!Consume(after, token)) return false;
    if (IsInWord(token.back()) && !after.empty() && IsInName(after.front())) return false;
    if (++tokens_ > kMaxTokens) {
      ThrowUsage("an expression has at most {} operators, brackets and texts", kMaxTokens);
    }
    rest_ = after;
    return true;
  }

  void Expect(std::string_view token) {
    if (!Take(token)) RefuseRest(token);
  }

  [[noreturn]] void RefuseRest(std::string_view expected) const {
    ThrowUsage("expected {} in ${{...}}, but found {}; write \\${{ for the characters themselves",
               expected, rest_.empty() ? "the end" : Excerpt(rest_));
  }

  std::string_view& rest_;
  int tokens_ = 0;
};

}  // namespace

Expression TakeExpression(std::string_view& text) { return ExpressionParser(text).Whole(); }

}  // namespace spillway::workflow
