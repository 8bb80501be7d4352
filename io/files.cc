#include <spillway/files.h>

#include "file_content.h"
#include "file_start.h"
#include "listing.h"
#include "read_context.h"

namespace spillway {

namespace {

constexpr std::size_t kFirstListedFiles = 64;

bool IsBlank(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return text.find_first_not_of(" \t\r\n") == text.npos;
}

}  // namespace

FileStart SampleStart(Files& files, std::size_t bytes) {
  const detail::ReadContext context{files, LineFraming()};
  // One of the first files nearly always serves, and a directory may hold very many.
  std::size_t tried = 0;
  for (const std::size_t most : {kFirstListedFiles, SIZE_MAX}) {
    const std::vector<detail::ListedFile> listed = detail::ListFiles(files, most);
    for (; tried < listed.size(); ++tried) {
      detail::FileContent content(listed[tried], context, nullptr, detail::PipeStream::Mode::kKeep);
      FileStart start = detail::ReadStart(content, bytes);
      if (!start.is_whole || !IsBlank(start.bytes)) return start;
    }
    if (listed.size() < most) break;
  }
  return {.name = {}, .bytes = {}, .is_whole = true};
}

FilesSummary Summarize(const Files& files) {
  FilesSummary summary;
  for (const detail::ListedFile& listed : detail::ListFiles(files)) {
    summary.bytes += listed.bytes;
    ++summary.count;
    // A job leaves standard input used up, even if it is a regular file.
    summary.can_reread &= !listed.is_pipe && listed.path != "-";
  }
  return summary;
}

}  // namespace spillway
