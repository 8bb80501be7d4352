#include "hadoop_flags.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "java_classes.h"

namespace spillway::jobs::streaming {
namespace {

using Strings = std::vector<std::string>;

void AddPaths(Strings& paths, std::string_view list) {
  for (const std::string& uri : CommaSeparated(list)) paths.push_back(LocalPath(uri));
}

void PassOn(HadoopFlags& flags, std::string_view name, std::string_view value) {
  flags.for_main.emplace_back(name);
  flags.for_main.emplace_back(value);
}

template <auto kMember>
void Set(HadoopFlags& flags, std::string_view value) {
  flags.*kMember = value;
}

template <auto kMember>
void Ship(HadoopFlags& flags, std::string_view list) {
  AddPaths(flags.*kMember, list);
  AddPaths(flags.shipping_words[list.data()], list);
}

struct HadoopFlag {
  std::string_view name;
  std::string_view value_name;  // Empty for a switch.
  std::string_view help;        // Empty for one that is not advertised.
  void (*take)(HadoopFlags&, std::string_view value);
  // Whether the words after its value are values too, as when the shell has expanded a glob.
  bool takes_many = false;
};

constexpr auto kHadoopFlags = std::to_array<HadoopFlag>({
    {"-input", "PATHS", "Files, directories or globs",
     [](HadoopFlags& flags, std::string_view list) {
       AddPaths(flags.for_main, list);
       AddPaths(flags.inputs, list);
     },
     true},
    {"-output", "DIR", "Create this directory of part files",
     [](HadoopFlags& flags, std::string_view uri) {
       PassOn(flags, "--output-dir", flags.output = LocalPath(uri));
     }},
    {"-mapper", "COMMAND", "Run for each split, without a shell", Set<&HadoopFlags::mapper>},
    {"-combiner", "COMMAND", "Run for each part of each sorted run", Set<&HadoopFlags::combiner>},
    {"-reducer", "COMMAND", "Run for each part; or aggregate, or NONE", Set<&HadoopFlags::reducer>},
    {"-numReduceTasks", "N", "The number of parts; 0 only maps",
     [](HadoopFlags& flags, std::string_view count) { PassOn(flags, "--reducers", count); }},
    {"-partitioner", "CLASS", "KeyFieldBasedPartitioner or HashPartitioner",
     Set<&HadoopFlags::partitioner>},
    {"-inputformat", "CLASS", "Such as KeyValueTextInputFormat", Set<&HadoopFlags::input_format>},
    {"-outputformat", "CLASS", "TextOutputFormat or SequenceFileOutputFormat",
     Set<&HadoopFlags::output_format>},
    {"-io", "KIND", "text or keyonlytext", Set<&HadoopFlags::io>},
    {"-cmdenv", "NAME=VALUE", "Add this to the commands' environment",
     [](HadoopFlags& flags, std::string_view variable) {
       if (!variable.contains('=') || variable.starts_with('=')) {
         ThrowUsage(fmt::format("-cmdenv takes NAME=VALUE, not \"{}\"", variable));
       }
       flags.environment.emplace_back(variable);
     }},
    {"-files", "PATHS", "Put these, each PATH[#NAME], where the commands run",
     Ship<&HadoopFlags::files>},
    {"-archives", "PATHS", "The same, unpacked from zip, jar or tar", Ship<&HadoopFlags::archives>},
    {"-conf", "FILE.xml", "Settings from a configuration file",
     [](HadoopFlags& flags, std::string_view uri) { PassOn(flags, "--conf", LocalPath(uri)); }},
    {"-lazyOutput", "", "Leave out parts without records",
     [](HadoopFlags& flags, std::string_view) { flags.is_lazy = true; }},
    {"-verbose", "", "Show the commands' standard error and counters",
     [](HadoopFlags& flags, std::string_view) { flags.is_verbose = true; }},

    {"-file", "PATH", "", Ship<&HadoopFlags::files>, true},
    {"-cacheFile", "PATH", "", Ship<&HadoopFlags::files>},
    {"-cacheArchive", "PATH", "", Ship<&HadoopFlags::archives>},
    {"-jobconf", "KEY=VALUE", "",
     [](HadoopFlags& flags, std::string_view setting) { PassOn(flags, "-D", setting); }},
    {"-inputreader", "CLASS", "",
     [](HadoopFlags&, std::string_view spec) {
       RefuseClass("input reader", spec.substr(0, spec.find(',')));
     }},
    {"-fs", "URI", "", [](HadoopFlags&, std::string_view uri) { LocalPath(uri); }},
    {"-jt", "ADDRESS", "",
     [](HadoopFlags& flags, std::string_view) { flags.ignored.emplace_back("-jt"); }},
    {"-libjars", "PATHS", "",
     [](HadoopFlags& flags, std::string_view) { flags.ignored.emplace_back("-libjars"); }},
    {"-help", "", "",
     [](HadoopFlags& flags, std::string_view) { flags.for_main.emplace_back("--help"); }},
    {"-info", "", "",
     [](HadoopFlags& flags, std::string_view) { flags.for_main.emplace_back("--help"); }},
});

// Main would read -output2 as -o utput2.
bool LooksLikeHadoops(std::string_view word) {
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  return word.size() > 3 && word[0] == '-' && word[1] != 'D' &&
         std::ranges::all_of(word.substr(1, 3), is_letter);
}

void TakeFlag(HadoopFlags& flags, std::span<char* const>& rest) {
  const auto take_word = [&] { return std::string_view(std::exchange(rest, rest.subspan(1))[0]); };
  const std::string_view word = take_word();
  const auto* const flag = std::ranges::find(kHadoopFlags, word, &HadoopFlag::name);
  if (flag == kHadoopFlags.end()) {
    if (LooksLikeHadoops(word)) ThrowUsage(fmt::format("there is no flag {} (see --help)", word));
    flags.for_main.emplace_back(word);
    while (word == "--" && !rest.empty()) flags.for_main.emplace_back(take_word());
    return;
  }
  if (flag->value_name.empty()) return flag->take(flags, "");
  if (rest.empty() || *rest[0] == '\0')
    ThrowUsage(fmt::format("{} needs {}", word, flag->value_name));
  do flag->take(flags, take_word());
  while (flag->takes_many && !rest.empty() && *rest[0] != '-');
}

}  // namespace

Strings CommaSeparated(std::string_view list) {
  Strings items(1);
  int depth = 0;
  for (const char letter : list) {
    depth += int{letter == '{'} - int{letter == '}'};
    if (letter == ',' && depth <= 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  std::erase(items, "");
  return items;
}

std::string LocalPath(std::string_view uri) {
  const std::size_t scheme_bytes = uri.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789");
  if (uri.starts_with("file://localhost/")) {
    uri.remove_prefix(std::strlen("file://localhost"));
  } else if (uri.starts_with("file://")) {
    uri.remove_prefix(std::strlen("file://"));
  } else if (uri.starts_with("file:")) {
    uri.remove_prefix(std::strlen("file:"));
  } else if (scheme_bytes != 0 && scheme_bytes != uri.npos &&
             uri.substr(scheme_bytes).starts_with(":/")) {
    ThrowUsage(fmt::format("{} is not a local path; copy or mount it, and name that", uri));
  }
  return (uri.starts_with('-') && uri != "-" ? "./" : "") + std::string(uri);
}

std::vector<std::string> CommandWords(std::string_view text) {
  std::vector<std::string> words;
  char quote = 0;
  bool is_in_word = false;
  for (const char letter : text) {
    if (letter == ' ' && quote == 0) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) ThrowUsage(fmt::format("a quote does not close in the command {}", text));
  return words;
}

HadoopFlags::HadoopFlags(std::span<char* const> arguments) {
  try {
    while (!arguments.empty()) TakeFlag(*this, arguments);
  } catch (const Error& error) {
    mistake = error.what();
  }
}

HadoopFlags HadoopFlags::CompletedBy(const JobConf& conf) const {
  HadoopFlags flags = *this;
  const auto complete = [&](std::string& flag, std::string_view old_kind,
                            std::string_view new_kind) {
    if (!flag.empty()) return;
    flag = conf.Word(fmt::format("mapred.{}.class", old_kind),
                     conf.Word(fmt::format("mapreduce.job.{}.class", new_kind)));
  };
  complete(flags.mapper, "mapper", "map");
  complete(flags.combiner, "combiner", "combine");
  complete(flags.reducer, "reducer", "reduce");
  complete(flags.partitioner, "partitioner", "partitioner");
  complete(flags.input_format, "input.format", "inputformat");
  complete(flags.output_format, "output.format", "outputformat");
  return flags;
}

std::string HadoopFlags::Help() {
  std::string help = "Hadoop's flags:";
  for (const HadoopFlag& flag : kHadoopFlags) {
    if (flag.help.empty()) continue;
    help +=
        fmt::format("\n  {:<24}{}", fmt::format("{} {}", flag.name, flag.value_name), flag.help);
  }
  return help;
}

}  // namespace spillway::jobs::streaming
