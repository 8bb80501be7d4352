#include "shipping.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "common/programs.h"
#include "records/record_flags.h"
#include "streaming/hadoop_flags.h"
#include "workflow/file_operations.h"

namespace spillway::server {
namespace {

namespace fs = std::filesystem;
using jobs::streaming::HadoopFlags;
using jobs::streaming::ShippedFile;

// A file may be replaced by the job that reads it.
constexpr auto kOutputFlags = std::to_array<std::string_view>(
    {"-o", "--output", "--output-dir", "-output", "--rejects", "--stats", "--report"});

}  // namespace

Shipping::Shipping(history::Words command, const history::Words& files)
    : command_(std::move(command)) {
  for (const std::string& given : files) Add(given);
  if (command_.size() < 2 || command_[0] != tools::kMainProgram || command_[1] != "streaming")
    return;
  const std::vector<char*> words = tools::ExecList(command_);
  const HadoopFlags flags({words.begin() + 2, words.end() - 1});
  if (flags.mistake) jobs::ThrowUsage(*flags.mistake);
  for (const auto& [word, paths] : flags.shipping_words) {
    const auto place = static_cast<std::size_t>(std::ranges::find(words, word) - words.begin());
    for (const std::string& given : paths) streaming_lists_[place].push_back(Add(given));
  }
}

std::string Shipping::Add(const std::string& given) {
  const ShippedFile file(given);
  file.AddTo(sources_);
  return file.name;
}

std::string Shipping::Redirected(const std::string& path, const fs::path& folder) const {
  if (path.empty()) return path;
  const fs::path whole = ShippedFile::SourceOf(path);
  for (const auto& [name, source] : sources_) {
    if (whole == source) return folder / name;
    if (!workflow::IsWithin(whole, source)) continue;
    const fs::path snapshot = folder / name / whole.lexically_relative(source);
    if (fs::exists(snapshot)) return snapshot;
  }
  return path;
}

history::Words Shipping::CommandFor(const fs::path& folder) const {
  history::Words command = command_;
  for (std::size_t place = command_[0] == tools::kMainProgram ? 2 : 0; place < command.size();
       ++place) {
    std::string& word = command[place];
    if (const auto list = streaming_lists_.find(place); list != streaming_lists_.end()) {
      word.clear();
      for (const std::string& name : list->second)
        word += fmt::format("{0}/{1}#{1},", folder.string(), name);
      word.pop_back();
      continue;
    }
    const std::size_t equals = word.starts_with("--") ? word.find('=') : word.npos;
    const std::string flag = equals != word.npos ? word.substr(0, equals)
                             : place > 0         ? command_[place - 1]
                                                 : "";
    if (std::ranges::contains(kOutputFlags, flag)) continue;
    const std::size_t begin = equals + 1;
    const std::size_t size = flag == "--lookup" ? word.rfind(':') - begin : word.npos;
    word.replace(begin, size, Redirected(word.substr(begin, size), folder));
  }
  return command;
}

}  // namespace spillway::server
