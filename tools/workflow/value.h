#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace spillway::workflow {

// What an expression gives. It converts as in Oozie: null is "", 0 and false, and a text may stand
// for a number or a truth. A conversion that makes no sense throws Error(kUsage).
class Value {
 public:
  // It holds any 64-bit counter exactly.
  using Number = long double;
  using Lookup = std::function<Value(const std::string& key)>;

  Value() = default;
  static Value OfText(std::string text) { return {Type::kText, std::move(text)}; }
  static Value OfTruth(bool is_true) { return {Type::kTruth, is_true ? "true" : "false"}; }
  static Value OfNumber(Number number);
  static Value OfMap(Lookup lookup, bool is_empty);

  bool is_null() const { return type_ == Type::kNull; }
  bool is_empty() const { return text_.empty(); }
  bool is_blank() const { return text_.find_first_not_of(" \t\r\n") == text_.npos; }

  const std::string& AsText() const;
  bool AsTruth() const;
  Number AsNumber() const;
  Value At(const std::string& key) const;

  // Below, at or above 0. They compare as numbers if either is one.
  int Compare(const Value& other) const;
  // Unlike Compare, it takes null to equal only null.
  bool Equals(const Value& other) const;

 private:
  enum class Type : std::uint8_t { kNull, kTruth, kNumber, kText, kMap };

  Value(Type type, std::string text) : type_(type), text_(std::move(text)) {}

  Type type_ = Type::kNull;
  std::string text_;
  Lookup lookup_;
};

}  // namespace spillway::workflow
