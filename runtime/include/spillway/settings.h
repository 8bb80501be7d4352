#pragma once

#include <atomic>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway {

// Named text values for the job's own code, like a Hadoop Configuration. It remembers which were
// asked for, in any copy, so that a mistyped name can be reported. Any threads may read at once.
class Settings {
 public:
  Settings() = default;
  Settings(std::initializer_list<std::pair<std::string, std::string>> values);

  void Set(std::string name, std::string value);
  std::optional<std::string_view> Find(std::string_view name) const;
  std::vector<std::string> Names() const;
  // The names that nothing has asked for.
  std::vector<std::string> Unread() const;

 private:
  struct Entry {
    std::string value;
    std::atomic<bool> was_read = false;
  };

  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;
};

}  // namespace spillway
