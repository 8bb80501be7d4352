#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "batch.h"
#include "regex.h"
#include "syntax.h"

namespace spillway::records {

// Fills a column of the live rows, or filters or rejects some. Each thread has its own copy.
using Stage = std::function<void(Batch&)>;

// How to get from text to the rows that one job wants. It is worked out once.
struct Recipe {
  SyntaxPtr syntax;
  std::shared_ptr<const Regex> record_start = nullptr;
  std::vector<WantedField> wanted = {};
  std::vector<Stage> stages = {};
  ColumnCounts columns = {};
  // If set, every table must have this layout's header.
  std::optional<FileLayout> only_layout = std::nullopt;
};

}  // namespace spillway::records
