#include "shared_file.h"

#include <utility>

#include "file_content.h"

namespace spillway::detail {

void SharedFile::Open() {
  const std::scoped_lock lock(opening_);
  if (failure_) std::rethrow_exception(failure_);
  if (std::exchange(was_tried_, true)) return;
  try {
    // A stretch is scanned before it is parsed, and a copy stays in the cache between the two. And
    // a mapping that is cut short turns to zeros, which must not count as records.
    const bool copies = context_.framing->HasQuotes() || context_.files.on_damaged;
    file_ = std::make_shared<InputFile>(listed_,
                                        copies ? ReadMethod::kPread : context_.settings.method);
    is_compressed_ = IsCompressed(listed_, file_->first_bytes(), *context_.framing);
    if (is_compressed_) return;
    FileContent content(listed_, context_, file_);
    layout_ = ReadLayout(content, context_);
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

}  // namespace spillway::detail
