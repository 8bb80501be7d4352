#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "recipe.h"

namespace spillway::records {

// A field worked out from another: NAME=FUNCTION(FIELD,...). Null gives null.
class Let {
 public:
  // Throws Error(kUsage) if the text is malformed.
  explicit Let(std::string_view text);

  const std::string& name() const { return name_; }
  const std::string& source() const { return source_; }
  Stage MakeStage(TextField from, TextField to) const;

  // May reject the row.
  using Function = std::function<std::string_view(std::string_view value, Batch&, std::size_t row)>;

 private:
  std::string name_;
  std::string source_;
  Function function_;
};

}  // namespace spillway::records
