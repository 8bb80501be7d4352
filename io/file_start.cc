#include "file_start.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/error.h>

#include "split.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kMaxDeviceNuls = 8 << 20;

void Extend(FileContent& content, FileStart& start, std::size_t bytes) {
  start.is_whole = !Fill(content, start.bytes, bytes);
  if (start.is_whole && content.is_damaged()) start.bytes.resize(start.bytes.rfind('\n') + 1);
}

FramingPtr FramingFor(FileContent& content, FileStart& start, const ReadContext& context) {
  const std::size_t limit = context.settings.max_record_bytes;
  while (!start.bytes.empty()) {
    if (FramingPtr framing = context.framing->ForFile(start)) return framing;
    // There is no more to show.
    if (start.is_whole) return context.framing;
    if (start.bytes.size() > limit) ThrowRecordTooLarge(start.name, start.offset, limit);
    Extend(content, start, std::min(2 * start.bytes.size(), limit + Framing::kMaxDelimiterBytes));
  }
  return nullptr;
}

}  // namespace

FileStart ReadStart(FileContent& content, std::size_t bytes) {
  const ListedFile& listed = content.listed();
  FileStart start{.name = listed.name(),
                  .number = listed.number,
                  .modified_seconds = listed.modified_seconds,
                  .bytes = {}};
  for (std::size_t wanted = std::max<std::size_t>(bytes, 1);;) {
    Extend(content, start, wanted);
    const std::size_t nuls = LeadingNuls(start.bytes);
    start.bytes.erase(0, nuls);
    start.offset += nuls;
    if (nuls == 0 || start.is_whole) return start;
    // A file's or a pipe's NULs may be what log rotation left, which has no bound.
    if (listed.is_device && start.offset > kMaxDeviceNuls) {
      throw Error(ErrorCode::kLimit, start.name + " gives nothing but NULs");
    }
    wanted = std::max(wanted, Framing::kStartBytes);
  }
}

FileLayout ReadLayout(FileContent& content, const ReadContext& context) {
  FileStart start;
  FramingPtr framing = context.framing;
  if (framing->VariesByFile()) {
    start = ReadStart(content, Framing::kStartBytes);
    framing = FramingFor(content, start, context);
    if (!framing) return {};
  }

  const std::uint64_t first = std::max(framing->first_record_offset(), start.offset);
  while (start.offset + start.bytes.size() < first) {
    if (start.is_whole) return {};
    start.offset += start.bytes.size();
    start.bytes.clear();
    Extend(content, start, Framing::kStartBytes);
  }
  content.PutBack(std::string_view(start.bytes).substr(first - start.offset));
  return {std::move(framing), first};
}

}  // namespace spillway::detail
