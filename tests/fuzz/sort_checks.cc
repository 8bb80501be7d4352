// Sort keys against a comparison that follows the words of POSIX.
#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <string>

#include "sort/line_order.h"
#include "targets.h"

namespace spillway::fuzz {
namespace {

using jobs::KeyDefinition;
using jobs::KeyModifiers;
using jobs::KeyPosition;

constexpr std::string_view kSortBlanks = " \t\n";

std::string PlainKey(const std::string& line, const KeyDefinition& key,
                     std::optional<char> separator) {
  std::vector<std::size_t> starts = {0}, ends;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (separator ? line[at] == *separator
                  : at != 0 && jobs::IsBlank(line[at]) && !jobs::IsBlank(line[at - 1])) {
      ends.push_back(at);
      starts.push_back(separator ? at + 1 : at);
    }
  }
  const auto place = [&](const KeyPosition& position) {
    std::size_t at = position.fields < starts.size() ? starts[position.fields] : line.size();
    if (position.skips_blanks) at = std::min(line.find_first_not_of(kSortBlanks, at), line.size());
    return at + std::min(position.bytes, line.size() - at);
  };
  std::size_t end = line.size();
  if (key.end && key.end->bytes != 0) end = place(*key.end);
  if (key.end && key.end->bytes == 0 && key.end->fields < ends.size()) end = ends[key.end->fields];
  return line.substr(0, end).erase(0, place(key.start));
}

int ComparePlainly(std::string a, std::string b, const KeyModifiers& modifiers) {
  for (std::string* text : {&a, &b}) {
    if (modifiers.numeric) text->erase(0, text->find_first_not_of(kSortBlanks));
    std::erase_if(*text, [&](unsigned char byte) {
      if (modifiers.dictionary)
        return std::isalnum(byte) == 0 && !jobs::IsBlank(static_cast<char>(byte));
      return modifiers.printable && std::isprint(byte) == 0;
    });
    if (modifiers.fold_case) {
      std::ranges::transform(*text, text->begin(),
                             [](unsigned char byte) { return std::toupper(byte); });
    }
  }
  return (modifiers.numeric ? CompareNumerals(a, b) : a.compare(b)) * (modifiers.reverse ? -1 : 1);
}

// The input is lines with the short flags, the separator and the keys, and then two to compare.
void CheckLineOrder(std::string_view input) {
  const std::string letters = TakeLine(input);
  const auto has = [&](char letter) { return letters.contains(letter); };
  jobs::LineSortFlags flags;
  flags.modifiers = {has('b'), has('d'), has('f'), has('i'), has('n'), has('r')};
  flags.stable = has('s');
  flags.zero_terminated = has('z');
  flags.separators = Pieces(TakeLine(input), '\n');
  flags.keys = Pieces(TakeLine(input), ' ');
  Strings lines = Pieces(input, flags.terminator());
  lines.resize(2);
  std::optional<jobs::LineOrder> order;
  if (!Refusal([&] { order.emplace(flags); }).empty()) return;

  std::optional<char> separator;
  if (!flags.separators.empty())
    separator = flags.separators[0] == "\\0" ? '\0' : flags.separators[0][0];
  int expected = 0;
  for (const std::string& text : flags.keys.empty() ? Strings{"1"} : flags.keys) {
    const KeyDefinition key = jobs::ParseKeyDefinition(text, flags.modifiers);
    if (expected != 0) break;
    expected = ComparePlainly(PlainKey(lines[0], key, separator),
                              PlainKey(lines[1], key, separator), key.modifiers);
  }
  if (expected == 0 && !flags.stable)
    expected = ComparePlainly(lines[0], lines[1], {.reverse = has('r')});

  ByteBuffer a_buffer, b_buffer;
  const std::string_view a = order->SortKey(lines[0], a_buffer);
  Require((a <=> order->SortKey(lines[1], b_buffer)) == (expected <=> 0),
          "sort keys order as the flags ask");
  if (!order->has_keys()) return;
  const std::string joined =
      lines[0] + flags.terminator() + lines[1] + flags.terminator() + std::string(32, '7');
  const std::array batch = {std::string_view(joined).substr(0, lines[0].size()),
                            std::string_view(joined).substr(joined.size() - 32)};
  std::array<std::string_view, batch.size()> keys;
  order->SortKeys(batch, b_buffer, keys);
  Require(keys[0] == a, "a line has the same key in a batch");
  if (!order->ends_with_line()) return;
  ByteBuffer line;
  order->AppendLineOf(a, line);
  Require(line.view() == lines[0], "a line is recovered from its sort key");
}

}  // namespace

Checks SortChecks() {
  return {
      {CheckLineOrder,
       {"n\n\n\n -012.50x\n-12.5\n", "r\n,\n2,2n 1.2b,3.1fr\na,1, b\nA,1.0,c\n",
        "sbf\n\n2.2,2.3 3d 1i\nx  ab c-d\ny\tAB cd\x01\n",
        std::string("zn\n\\0\n1,99999999999999999999\n\n") + std::string(130, '9') + '\0' + "9"}}};
}

}  // namespace spillway::fuzz
