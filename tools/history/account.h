#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "entry.h"

namespace spillway::history {

// A user of this machine.
struct Account {
  uid_t uid = 0;
  std::string name = {};  // The number, if the system has no name for it.
  std::string home = {};
  std::vector<gid_t> groups = {};  // The primary one first. None if the user is unknown.

  static Account Of(uid_t uid);
  static std::optional<Account> Named(const std::string& name);

  Words GroupNames() const;
  // Gives up root's rights for good, unless this is already the process's user. Throws Error.
  void Become() const;
};

}  // namespace spillway::history
