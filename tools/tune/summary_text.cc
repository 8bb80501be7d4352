#include <cstddef>
#include <string_view>

#include <spillway/scan.h>

#include "printable.h"
#include "summary.h"

namespace spillway::tune {
namespace {

constexpr std::size_t kLineColumns = 100;

// Lines after the first are indented.
std::string Wrapped(std::string_view lead, const std::string& sentences) {
  const std::string printable = detail::Printable(sentences);
  std::string lines;
  std::string line(lead);
  for (const std::string_view word : Words(printable)) {
    if (line.size() + 1 + word.size() > kLineColumns) {
      lines += line + '\n';
      line.assign(1, ' ');
    }
    line.append(" ").append(word);
  }
  return lines + line + '\n';
}

}  // namespace

std::string SummaryText(const Summary& summary) {
  std::string text;
  for (const std::string& note : summary.notes) text += Wrapped("-", note);
  for (const std::string& warning : summary.warnings) text += Wrapped("!", warning);
  const Recommendation& advice = summary.recommendation;
  if (!text.empty()) text += '\n';
  text += Wrapped("Recommendation:", advice.reason);
  if (!advice.flags.empty()) text += "\n  " + advice.flags + '\n';
  if (!advice.hadoop_xml.empty()) text += '\n';
  for (const std::string& line : advice.hadoop_xml) text += line + '\n';
  return text;
}

}  // namespace spillway::tune
