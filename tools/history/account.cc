#include "account.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <spillway/error.h>

#include "file.h"

namespace spillway::history {
namespace {

// Calls `use` with what a function like getpwuid_r finds for the key, if anything.
template <class Key, class Record, class Use>
void LookUp(int (*find)(Key, Record*, char*, std::size_t, Record**), Key key, Use use) {
  Record record{};
  Record* found = nullptr;
  std::vector<char> texts(1024);
  while (find(key, &record, texts.data(), texts.size(), &found) == ERANGE) {
    texts.resize(2 * texts.size());
  }
  if (found != nullptr) use(record);
}

Account AccountFrom(const passwd& user) {
  Account account{user.pw_uid, user.pw_name, user.pw_dir, std::vector<gid_t>(16)};
  int count = static_cast<int>(account.groups.size());
  while (getgrouplist(user.pw_name, user.pw_gid, account.groups.data(), &count) < 0) {
    account.groups.resize(static_cast<std::size_t>(count));
  }
  account.groups.resize(static_cast<std::size_t>(count));
  std::iter_swap(account.groups.begin(), std::ranges::find(account.groups, user.pw_gid));
  return account;
}

}  // namespace

Account Account::Of(uid_t uid) {
  Account account{uid, std::to_string(uid)};
  LookUp(getpwuid_r, uid, [&](const passwd& user) { account = AccountFrom(user); });
  return account;
}

std::optional<Account> Account::Named(const std::string& name) {
  std::optional<Account> account;
  LookUp(getpwnam_r, name.c_str(), [&](const passwd& user) { account = AccountFrom(user); });
  return account;
}

Words Account::GroupNames() const {
  Words names;
  for (const gid_t id : groups) {
    LookUp(getgrgid_r, id, [&](const group& found) { names.emplace_back(found.gr_name); });
  }
  return names;
}

void Account::Become() const {
  if (uid == geteuid()) return;
  if (groups.empty()) throw Error(ErrorCode::kIo, "user " + name + " has no account");
  if (setgroups(groups.size(), groups.data()) != 0 || setgid(groups.front()) != 0 ||
      setuid(uid) != 0) {
    detail::ThrowSystemError("becoming user", name);
  }
}

}  // namespace spillway::history
