#include "acl.h"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "history/account.h"
#include "records/record_flags.h"

namespace spillway::server {

Caller Caller::Of(uid_t uid) {
  const history::Account account = history::Account::Of(uid);
  return {uid, account.name, account.GroupNames(), uid == 0 || uid == geteuid()};
}

Acl::Acl(std::string_view text) {
  constexpr std::string_view kSeparators = ", \t";
  std::vector<std::string>* list = &users_;
  for (std::string_view rest = text;;) {
    const std::size_t begin = rest.find_first_not_of(kSeparators);
    if (begin == rest.npos) return;
    // Blanks beside a comma do not begin the groups.
    if (begin != 0 && !rest.substr(0, begin).contains(',')) {
      if (list == &groups_) {
        jobs::ThrowUsage(fmt::format(
            R"(an ACL is like "user1,user2 group1,group2", with commas in each list, not "{}")",
            text));
      }
      list = &groups_;
    }
    const std::string_view name =
        rest.substr(begin, rest.find_first_of(kSeparators, begin) - begin);
    name.starts_with('@') ? groups_.emplace_back(name.substr(1)) : list->emplace_back(name);
    rest.remove_prefix(begin + name.size());
  }
}

bool Acl::Admits(const Caller& caller) const {
  const auto has = [](const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::contains(list, name);
  };
  return has(users_, "*") || has(groups_, "*") || has(users_, caller.name) ||
         std::ranges::any_of(caller.groups,
                             [&](const std::string& group) { return has(groups_, group); });
}

}  // namespace spillway::server
