#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace spillway::server {

// Who asks, as the kernel or a token has established.
struct Caller {
  uid_t uid = 0;
  std::string name = {};
  std::vector<std::string> groups = {};
  bool is_operator = false;  // Root, or the server's own user.

  static Caller Of(uid_t uid);
};

// As in Hadoop, "user1,user2 group1,group2", or "*" for everyone. Among the users, @name is a
// group.
class Acl {
 public:
  Acl() = default;  // Nobody.
  // Throws Error(kUsage).
  explicit Acl(std::string_view text);

  bool Admits(const Caller& caller) const;
  bool empty() const { return users_.empty() && groups_.empty(); }

 private:
  std::vector<std::string> users_;
  std::vector<std::string> groups_;
};

}  // namespace spillway::server
