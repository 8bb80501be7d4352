#include "file_source.h"

#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include <spillway/error.h>

#include "file_plan.h"
#include "file_split.h"
#include "listing.h"
#include "pages.h"
#include "probed_files.h"
#include "read_context.h"
#include "shared_file.h"
#include "stream_pool.h"

namespace spillway::detail {
namespace {

// However small the splits are asked to be, there are no more than this.
constexpr std::uint64_t kMaxCuts = 100'000;
// A split with quotes is scanned and then parsed, and should stay in the cache between the two.
// It is copied, and a small input does not pay for a large buffer (chosen with the race at 10M).
constexpr std::uint64_t kMinQuotedSplitBytes = 256 * kKiB;
constexpr std::uint64_t kMaxQuotedSplitBytes = kMiB;
constexpr std::uint64_t kWantedQuotedSplits = 64;
// A smaller compressed file is not worth sharing among workers.
constexpr std::uint64_t kMinSharedStreamBytes = 64 * kKiB;

class FileSource final : public SplitSource {
 public:
  FileSource(const Files& files, FramingPtr framing, std::vector<ListedFile> listed)
      : context_{files, std::move(framing)}, files_(std::move(listed), *context_.framing) {}

  InputSize size() const override {
    InputSize size;
    bool has_pipe = false;
    bool has_decoder = false;
    for (std::size_t index = 0; index < files_.size(); ++index) {
      const ListedFile& file = files_[index];
      size.bytes += file.bytes_to_read();
      size.is_exact &= !file.is_stream;
      has_pipe |= file.is_pipe;
      if (const auto& decoder = files_.decoder(index); decoder.is_needed) {
        has_decoder = true;
        size.decoder_bytes = std::max(size.decoder_bytes, decoder.bytes);
      }
    }
    if (has_pipe) size.decoder_bytes = std::max(size.decoder_bytes, InputSize::kUsualDecoderBytes);
    size.streams = has_decoder || !context_.framing->IsSplittable() ? files_.size()
                   : has_pipe                                       ? 1
                                                                    : 0;
    return size;
  }

  std::uint64_t Plan(const SplitSettings& given) override {
    SplitSettings& settings = context_.settings = given;
    const std::uint64_t bytes = size().bytes;
    if (context_.framing->HasQuotes() && !settings.by_file) {
      settings.split_bytes = std::min(
          settings.split_bytes,
          std::clamp(bytes / kWantedQuotedSplits, kMinQuotedSplitBytes, kMaxQuotedSplitBytes));
    }
    const std::uint64_t most_cuts = std::min(kMaxCuts, settings.number_count / 2);
    settings.split_bytes = std::max(settings.split_bytes, bytes / most_cuts + 1);

    std::vector<bool> is_compressed(files_.size());
    for (std::size_t index = 0; index < files_.size(); ++index) {
      const ListedFile& file = files_[index];
      if (settings.refuses_pipes && file.is_pipe) {
        throw Error(ErrorCode::kUsage,
                    "Hadoop's plan needs regular files, which " + file.name() + " is not");
      }
      // Whoever shares standard input with us expects to find it used up.
      if (file.path == "-" && !file.is_stream)
        lseek(STDIN_FILENO, static_cast<off_t>(file.bytes), SEEK_SET);
      if (file.bytes > settings.split_bytes) files_.Probe(index);
      is_compressed[index] = files_.decoder(index).is_needed &&
                             file.bytes > std::min(settings.split_bytes, kMinSharedStreamBytes);
    }
    groups_ = PlanFiles(files_.all(), is_compressed, context_.framing->IsSplittable(), settings);

    std::uint64_t numbers = 0;
    for (const FileGroup& group : groups_) {
      numbers += group.number_count;
      if (group.kind != FileGroup::Kind::kStream) continue;
      streams_.Add(files_[group.first_file], group.first_number, group.number_count);
    }
    return numbers;
  }

 private:
  std::unique_ptr<Split> Claim(ByteBuffer& scratch, Lock& lock) override {
    for (;;) {
      if (streams_.ReadDue(lock)) continue;
      if (auto split = streams_.TakeReady(scratch)) return split;
      if (MayStartNextGroup()) {
        if (groups_[next_].kind != FileGroup::Kind::kStream) return NextOfGroup(scratch);
        streams_.MakeNextDue();
        ++next_;
      } else if (!streams_.has_due()) {
        return nullptr;
      } else if (!streams_.ReadAhead(lock)) {
        streams_.Wait(lock);
      }
    }
  }

  bool MayStartNextGroup() const {
    if (next_ == groups_.size()) return false;
    if (context_.settings.in_input_order) return !streams_.has_due();
    // Two names may lead to one pipe.
    return !files_[groups_[next_].first_file].is_pipe || !streams_.has_due_pipe();
  }

  // A file's parts are handed out together and in order, so that one descriptor serves them all
  // and each waits only for those that have started.
  std::unique_ptr<Split> NextOfGroup(ByteBuffer& scratch) {
    const FileGroup& group = groups_[next_];
    if (group.kind == FileGroup::Kind::kSmallFiles) {
      ++next_;
      return std::make_unique<FileSplit>(group.first_number,
                                         files_.all().subspan(group.first_file, group.file_count),
                                         context_, scratch);
    }
    if (!large_file_)
      large_file_ = std::make_shared<SharedFile>(files_[group.first_file], context_);
    const std::uint64_t split_bytes = context_.settings.split_bytes;
    const bool is_last = next_part_ + 1 == group.number_count;
    const FileRange range = files_[group.first_file].range_to_read();
    const std::uint64_t begin = range.begin + next_part_ * split_bytes;
    const FilePart part{next_part_, begin, is_last ? range.end : begin + split_bytes};
    auto split = std::make_unique<FileSplit>(group.first_number + part.index, large_file_, part,
                                             context_, scratch);
    ++next_part_;
    if (is_last) {
      ++next_;
      next_part_ = 0;
      large_file_ = nullptr;
    }
    return split;
  }

  ReadContext context_;
  ProbedFiles files_;
  std::vector<FileGroup> groups_;

  std::size_t next_ = 0;
  std::size_t next_part_ = 0;
  std::shared_ptr<SharedFile> large_file_;
  StreamPool streams_{context_};
};

}  // namespace

std::unique_ptr<SplitSource> MakeFileSource(const Files& files, FramingPtr framing,
                                            const ShareWork& share) {
  return MakeListedSource(files, std::move(framing), ListFiles(files, SIZE_MAX, share));
}

std::unique_ptr<SplitSource> MakeListedSource(const Files& files, FramingPtr framing,
                                              std::vector<ListedFile> listed) {
  return std::make_unique<FileSource>(files, std::move(framing), std::move(listed));
}

}  // namespace spillway::detail
