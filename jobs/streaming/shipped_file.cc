#include "shipped_file.h"

#include <fmt/core.h>

#include "java_classes.h"

namespace spillway::jobs::streaming {

ShippedFile::ShippedFile(const std::string& given) {
  const std::size_t mark = given.rfind('#');
  path = given.substr(0, mark);
  if (path.empty()) ThrowUsage(fmt::format("{} needs a path before its #", given));
  source = SourceOf(path);
  name = mark != given.npos ? given.substr(mark + 1) : source.filename().native();
  if (name.empty() || name.contains('/') || name == "." || name == "..") {
    ThrowUsage(fmt::format("{} needs a plain name after its #", given));
  }
}

std::filesystem::path ShippedFile::SourceOf(const std::filesystem::path& path) {
  return (std::filesystem::absolute(path) / "").lexically_normal().parent_path();
}

bool ShippedFile::AddTo(Sources& sources) const {
  const auto [known, is_new] = sources.emplace(name, source);
  if (known->second == source) return is_new;
  ThrowUsage(fmt::format("two shipped files are named {}; rename one with PATH#NAME", name));
}

}  // namespace spillway::jobs::streaming
