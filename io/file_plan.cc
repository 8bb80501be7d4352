#include "file_plan.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace spillway::detail {
namespace {

using Kind = FileGroup::Kind;

void AddFile(std::vector<FileGroup>& groups, FileGroup file, const SplitSettings& settings) {
  if (file.kind == Kind::kStream) return groups.push_back(file);
  const std::uint64_t split_bytes = settings.split_bytes;
  const std::uint64_t slop_bytes = settings.by_file ? split_bytes / 10 : 0;
  if (file.bytes > split_bytes + slop_bytes) {
    file.kind = Kind::kLargeFile;
    file.number_count = (file.bytes - slop_bytes + split_bytes - 1) / split_bytes;
  }
  if (file.kind == Kind::kLargeFile) return groups.push_back(file);
  if (groups.empty() || groups.back().kind != Kind::kSmallFiles || settings.by_file) {
    return groups.push_back(file);
  }
  FileGroup& last = groups.back();
  if (last.bytes + last.file_count * kBytesPerOpen + file.bytes > split_bytes) {
    return groups.push_back(file);
  }
  ++last.file_count;
  last.bytes += file.bytes;
}

// A stream's length is unknown, so the streams share all the spare numbers: a few equally, and
// most by their size on disk, a pipe counting as much as all files together.
void ShareSpareNumbers(std::vector<FileGroup>& groups, std::span<const ListedFile> files,
                       std::uint64_t number_count) {
  std::uint64_t spare = number_count;
  std::uint64_t streams = 0;
  std::uint64_t pipes = 0;
  std::uint64_t stream_bytes = 1;
  for (const FileGroup& group : groups) {
    spare -= std::min(spare, group.number_count);
    if (group.kind != Kind::kStream) continue;
    ++streams;
    pipes += files[group.first_file].is_pipe ? 1 : 0;
    stream_bytes += group.bytes;
  }
  const std::uint64_t equally = spare / 8;
  const std::uint64_t per_pipe = (spare - equally) / (pipes + 1);
  for (FileGroup& group : groups) {
    if (group.kind != Kind::kStream) continue;
    const double share = files[group.first_file].is_pipe
                             ? 1
                             : static_cast<double>(group.bytes) / static_cast<double>(stream_bytes);
    group.number_count +=
        equally / streams + static_cast<std::uint64_t>(share * static_cast<double>(per_pipe));
  }
}

}  // namespace

std::vector<FileGroup> PlanFiles(std::span<const ListedFile> files,
                                 const std::vector<bool>& is_compressed, bool is_splittable,
                                 const SplitSettings& settings) {
  std::vector<FileGroup> groups;
  for (std::size_t file = 0; file < files.size(); ++file) {
    FileGroup group{.first_file = file, .bytes = files[file].bytes_to_read()};
    if (files[file].range) {
      group.kind = Kind::kLargeFile;
      AddFile(groups, group, settings);
      continue;
    }
    if (settings.by_file && is_compressed[file] && is_splittable) {
      groups.push_back(group);
      continue;
    }
    if (files[file].is_stream || is_compressed[file] || !is_splittable) group.kind = Kind::kStream;
    AddFile(groups, group, settings);
  }
  ShareSpareNumbers(groups, files, settings.number_count);
  std::uint64_t number = settings.first_number;
  for (FileGroup& group : groups)
    group.first_number = std::exchange(number, number + group.number_count);

  if (!settings.in_input_order) {
    // One thread at a time reads a stream, so the long ones must start first. Pipes count as
    // empty, so they go last and keep their order.
    std::ranges::stable_sort(groups, std::greater(), [](const FileGroup& group) {
      return std::pair(group.kind == Kind::kStream && group.bytes != 0, group.bytes);
    });
  }
  return groups;
}

}  // namespace spillway::detail
