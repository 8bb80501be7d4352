#include <spillway/settings.h>

namespace spillway {

Settings::Settings(std::initializer_list<std::pair<std::string, std::string>> values) {
  for (const auto& [name, value] : values) Set(name, value);
}

void Settings::Set(std::string name, std::string value) {
  (entries_[std::move(name)] = std::make_shared<Entry>())->value = std::move(value);
}

std::optional<std::string_view> Settings::Find(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  Entry& entry = *found->second;
  // Mappers may ask per record, so the shared line is written only once.
  if (!entry.was_read) entry.was_read = true;
  return entry.value;
}

std::vector<std::string> Settings::Names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

std::vector<std::string> Settings::Unread() const {
  std::vector<std::string> names = Names();
  std::erase_if(names, [&](const std::string& name) { return entries_.at(name)->was_read.load(); });
  return names;
}

}  // namespace spillway
