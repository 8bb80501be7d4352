#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/settings.h>

namespace spillway::jobs::streaming {

using Variables = std::map<std::string, std::string>;

// The job's settings under their new names. A value of the wrong kind throws Error(kUsage).
class JobConf {
 public:
  JobConf() = default;
  // Commands may read any of them, so none is reported as ignored.
  explicit JobConf(const Settings& settings);

  void Set(const std::string& name, std::string value) { values_[name] = std::move(value); }
  bool Has(std::string_view name) const { return values_.contains(name); }
  std::string Text(std::string_view name, std::string_view fallback = "") const;
  // Without blanks around it.
  std::string Word(std::string_view name, std::string_view fallback = "") const;
  std::int64_t Whole(std::string_view name, std::int64_t fallback, std::int64_t least) const;
  bool Boolean(std::string_view name, bool fallback) const;

  // Adds each under its new and its old name, with _ for all but letters and digits.
  void ExportTo(Variables& variables) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace spillway::jobs::streaming
