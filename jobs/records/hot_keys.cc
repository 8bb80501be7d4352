#include "hot_keys.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace spillway::jobs {
namespace {

std::string ReadableKey(std::string bytes, const GroupKey& key, KeyWrapping wrapping) {
  // The profile cuts long keys short, and zeros complete any field.
  bytes.append((key.size() + 1) * sizeof(Instant), '\0');
  KeyFields fields(std::string_view(bytes).substr(wrapping.bytes_before));
  std::vector<std::string> cells = key.Texts(fields);
  if (wrapping.has_series_item && fields.rest().find_first_not_of('\0', 1) == 1) {
    cells.emplace_back(fields.rest().substr(1));
  }
  std::string text;
  for (const std::string_view cell : cells) {
    const std::string_view shown = cell.substr(0, cell.find_last_not_of('\0') + 1);
    text.append(text.empty() ? "" : " | ").append(shown.empty() ? "(null)" : shown);
  }
  return text.empty() ? "(all records)" : text;
}

}  // namespace

Stats WithReadableHotKeys(Stats stats, const GroupKey& key, KeyWrapping wrapping) {
  if (stats.profile.jobs.empty()) return stats;
  std::map<std::string, double> shares;
  for (Profile::HotKey& hot : stats.profile.jobs.front().hot_keys) {
    shares[ReadableKey(std::move(hot.key), key, wrapping)] += hot.share;
  }
  // Later jobs have keys of our own making.
  for (Profile::Job& job : stats.profile.jobs) job.hot_keys.clear();
  auto& hot_keys = stats.profile.jobs.front().hot_keys;
  for (const auto& [text, share] : shares) hot_keys.push_back({text, share});
  std::ranges::stable_sort(hot_keys, std::greater(), &Profile::HotKey::share);
  return stats;
}

}  // namespace spillway::jobs
