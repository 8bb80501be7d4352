#include "fields.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string>

namespace spillway::jobs {
namespace {

std::string_view Bare(std::string_view field) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (field.starts_with(' ') || field.starts_with(kNoBreakSpace)) {
    field.remove_prefix(field.front() == ' ' ? 1 : kNoBreakSpace.size());
  }
  while (field.ends_with(' ') || field.ends_with(kNoBreakSpace)) {
    field.remove_suffix(field.back() == ' ' ? 1 : kNoBreakSpace.size());
  }
  const bool is_quoted = field.starts_with('"') && field.find('"', 1) == field.size() - 1;
  return is_quoted ? field.substr(1, field.size() - 2) : field;
}

// Tabs are spelled out, since a space in place of one is the commonest fault.
std::string Excerpt(std::string_view text) {
  constexpr std::size_t kMaxBytes = 100;
  std::string excerpt = "\"";
  for (const char letter : text) {
    const bool is_inside_character = (letter & 0xC0) == 0x80;
    if (excerpt.size() > kMaxBytes + (is_inside_character ? 3 : 0)) return excerpt + "\"...";
    excerpt += letter == '\t' ? "\\t" : letter == '\0' ? "\\x00" : std::string(1, letter);
  }
  return excerpt + '"';
}

}  // namespace

Fields::Fields(std::string_view line, std::string_view layout) : line_(line), layout_(layout) {
  // Files joined by cat have byte-order marks past the first line.
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  for (std::size_t index = 0, begin = 0; begin < line.size(); ++index) {
    const std::size_t end = std::min(line.find('\t', begin), line.size());
    if (const std::string_view field = Bare(line.substr(begin, end - begin)); !field.empty()) {
      if (index >= fields_.size()) RejectLayout();
      fields_[index] = field;
      size_ = index + 1;
    }
    begin = end + 1;
  }
}

std::string_view Fields::Text(std::size_t index, std::string_view name) const {
  if (fields_[index].empty()) Reject(std::string(name) + " is empty");
  return fields_[index];
}

std::uint64_t Fields::WholeNumber(std::size_t index, std::string_view name) const {
  const std::string_view text = Text(index, name);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end()) RejectField(index, name, "is not a whole number in plain digits");
  if (error != std::errc()) RejectField(index, name, "is too large");
  return number;
}

double Fields::Decimal(std::size_t index, std::string_view name) const {
  const std::string_view text = Text(index, name);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end() || error != std::errc() || !std::isfinite(number)) {
    RejectField(index, name, "is not a number like 1234.50");
  }
  return number;
}

void Fields::RejectLayout() const {
  Reject("expected the tab-separated fields " + std::string(layout_));
}

void Fields::Reject(std::string_view reason) const {
  throw std::runtime_error(std::string(reason) + ", in the line " + Excerpt(line_));
}

void Fields::RejectField(std::size_t index, std::string_view name, std::string_view fault) const {
  Reject(std::string(name) + ' ' + Excerpt(fields_[index]) + ' ' + std::string(fault));
}

}  // namespace spillway::jobs
