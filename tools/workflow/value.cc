#include "value.h"

#include <charconv>
#include <cmath>

#include "place.h"

namespace spillway::workflow {

Value Value::OfNumber(Number number) {
  if (!std::isfinite(static_cast<double>(number))) {
    ThrowUsage("a number is divided by zero, or is too large");
  }
  const bool is_whole = std::trunc(number) == number && std::abs(number) < 0x1p63L;
  return {Type::kNumber, is_whole ? std::to_string(static_cast<std::int64_t>(number))
                                  : fmt::format("{}", static_cast<double>(number))};
}

Value Value::OfMap(Lookup lookup, bool is_empty) {
  Value map(Type::kMap, is_empty ? "" : "a map");
  map.lookup_ = std::move(lookup);
  return map;
}

const std::string& Value::AsText() const {
  if (type_ == Type::kMap) ThrowUsage("this is a map; choose from it with ['key']");
  return text_;
}

bool Value::AsTruth() const {
  return !AsText().empty() && detail::FlagValue("a condition", text_).Boolean();
}

Value::Number Value::AsNumber() const {
  const std::string_view digits = records::Trimmed(AsText());
  if (digits.empty()) return 0;
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end() || !std::isfinite(number)) {
    ThrowUsage("{} is not a number", Excerpt(text_));
  }
  return number;
}

Value Value::At(const std::string& key) const {
  if (is_null()) return {};
  if (type_ != Type::kMap) ThrowUsage("{} is not a map, so it has no ['{}']", Excerpt(text_), key);
  return lookup_(key);
}

int Value::Compare(const Value& other) const {
  const auto either_is = [&](Type type) { return type_ == type || other.type_ == type; };
  if (either_is(Type::kNumber)) {
    return int{AsNumber() > other.AsNumber()} - int{AsNumber() < other.AsNumber()};
  }
  if (either_is(Type::kTruth)) return int{AsTruth()} - int{other.AsTruth()};
  return AsText().compare(other.AsText());
}

bool Value::Equals(const Value& other) const {
  return is_null() || other.is_null() ? type_ == other.type_ : Compare(other) == 0;
}

}  // namespace spillway::workflow
