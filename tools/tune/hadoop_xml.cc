#include "hadoop_xml.h"

#include <string_view>

#include <fmt/core.h>

#include "pages.h"

namespace spillway::tune {

// Names and values are our own words and numbers, so none needs escaping.
std::vector<std::string> HadoopXml(const Setting& setting) {
  if (setting.empty()) return {};
  std::vector<std::string> lines = {"<configuration>"};
  const auto add = [&](std::string_view name, const auto& value) {
    lines.push_back(
        fmt::format("  <property><name>{}</name><value>{}</value></property>", name, value));
  };
  for (const auto& [knob, value] : setting) {
    if (knob == Knob::kSortMb) {
      // Hadoop takes whole mebibytes.
      add(HadoopKeyOf(knob),
          detail::RoundUp(static_cast<std::size_t>(value.number), detail::kMiB) / detail::kMiB);
    } else if (knob == Knob::kSplitSize) {
      // The maximum alone cannot make a split larger than a block.
      add("mapreduce.input.fileinputformat.split.minsize", value.number);
      add(HadoopKeyOf(knob), value.number);
    } else if (knob == Knob::kSpillCodec) {
      add("mapreduce.map.output.compress", value.text != "none");
      if (value.text == "none") continue;
      add("mapreduce.map.output.compress.codec",
          fmt::format("org.apache.hadoop.io.compress.{}Codec",
                      value.text == "lz4" ? "Lz4" : "ZStandard"));
    } else if (knob == Knob::kCombiner) {
      lines.push_back(fmt::format("  <!-- The job should set {} combiner class. -->",
                                  value.text == "on" ? "its" : "no"));
    } else {
      add(HadoopKeyOf(knob), value.text);
    }
  }
  lines.emplace_back("</configuration>");
  return lines;
}

}  // namespace spillway::tune
