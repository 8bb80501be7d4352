// A table for the record commands, in any of several formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/random.h"

namespace spillway::test {

// A number in thousandths, or null.
__extension__ using Wide = __int128;
using Amount = std::optional<Wide>;

std::string AmountText(Amount amount);
std::string TimeText(int second);

struct TableRow {
  std::string id, a, b;
  Amount n;
  int at = 0;  // Seconds into one day.
};
using Table = std::vector<TableRow>;

class TableFormat {
 public:
  explicit TableFormat(Random& random);

  // Of the bytes that this format can hold.
  std::vector<std::string> RandomTexts(Random& random, std::size_t count) const;

  std::vector<std::string> Flags() const;
  std::string Header() const;
  std::vector<std::string> Lines(const Table& table) const;

 private:
  std::string Line(const std::vector<std::string>& cells) const;

  std::string name_;
  std::string ending_;
};

// Draws `a` from `keys`.
Table RandomTable(Random& random, const TableFormat& format, std::size_t rows,
                  const std::vector<std::string>& keys);

}  // namespace spillway::test
