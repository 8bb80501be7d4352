#pragma once

#include <exception>
#include <memory>
#include <mutex>

#include "file_start.h"
#include "input_file.h"
#include "listing.h"
#include "quote_chain.h"
#include "read_context.h"

namespace spillway::detail {

// What the splits of one regular file have in common: a descriptor, a mapping and a framing.
class SharedFile {
 public:
  // The references must outlive it.
  SharedFile(const ListedFile& listed, const ReadContext& context)
      : listed_(listed), context_(context), quotes_(listed.range_to_read().quotes) {}

  // Any threads may call this. The first opens the file, and the others wait and share its fate.
  void Open();

  const ListedFile& listed() const { return listed_; }
  QuoteChain& quotes() { return quotes_; }

  // These are known once it is open. A compressed file's layout is left to whoever decodes it.
  const std::shared_ptr<const InputFile>& file() const { return file_; }
  bool is_compressed() const { return is_compressed_; }
  const FileLayout& layout() const { return layout_; }

 private:
  const ListedFile& listed_;
  const ReadContext& context_;
  QuoteChain quotes_;

  std::mutex opening_;
  bool was_tried_ = false;
  std::exception_ptr failure_;
  std::shared_ptr<const InputFile> file_;
  bool is_compressed_ = false;
  FileLayout layout_;
};

}  // namespace spillway::detail
