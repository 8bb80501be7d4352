// Reading how a file begins, and finding the framing that this calls for.
#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/framing.h>

#include "file_content.h"
#include "read_context.h"

namespace spillway::detail {

// Passes over leading NULs, and reads `bytes` more if there are so many. Of a file that is damaged
// before then, the start holds the whole lines.
FileStart ReadStart(FileContent& content, std::size_t bytes);

struct FileLayout {
  FramingPtr framing;  // Null if the file has no records.
  std::uint64_t first_record_offset = 0;
};

// Leaves `content` at the first record. Reads nothing if the format's framing serves all files and
// begins at their first byte.
FileLayout ReadLayout(FileContent& content, const ReadContext& context);

}  // namespace spillway::detail
