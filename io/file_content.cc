#include "file_content.h"

#include <algorithm>
#include <utility>

#include "codecs/compression.h"
#include "files_state.h"

namespace spillway::detail {
namespace {

class RegularStream final : public ByteStream {
 public:
  explicit RegularStream(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  std::size_t Read(std::span<char> to) override {
    to = to.first(std::min<std::uint64_t>(to.size(), file_->size() - position_));
    if (to.empty()) return 0;
    file_->Read(position_, to);
    file_->CheckUnchanged();
    position_ += to.size();
    return to.size();
  }

 private:
  std::shared_ptr<const InputFile> file_;
  std::uint64_t position_ = 0;
};

}  // namespace

bool IsCompressed(const ListedFile& listed, std::string_view head, const Framing& framing) {
  if (CompressionOf(head, listed.path) == nullptr) return false;
  return !framing.IsBinary() || CompressionNamed(listed.path) != nullptr;
}

FileContent::FileContent(const ListedFile& listed, const ReadContext& context,
                         std::shared_ptr<const InputFile> file, PipeStream::Mode pipe_mode)
    : listed_(listed), context_(context), file_(std::move(file)), pipe_mode_(pipe_mode) {}

std::size_t FileContent::Read(std::span<char> to) {
  context_.settings.check_cancelled();
  std::size_t bytes = 0;
  if (!is_damaged_ || !unread_.empty()) {
    is_damaged_ |= !context_.Survives(listed_, [&] { bytes = ReadUnguarded(to); });
  }
  delivered_bytes_ += bytes;
  return bytes;
}

std::size_t FileContent::ReadUnguarded(std::span<char> to) {
  if (!raw_) Open();
  if (unread_.empty()) return decompressed_ ? decompressed_->Read(to) : raw_->Read(to);
  const std::size_t bytes = unread_.copy(to.data(), to.size());
  unread_.remove_prefix(bytes);
  return bytes;
}

void FileContent::Open() {
  if (listed_.is_pipe) {
    raw_ =
        std::make_unique<PipeStream>(listed_, FilesState::Pipe(context_.files, listed_, pipe_mode_),
                                     pipe_mode_, context_.settings.check_cancelled);
  } else if (listed_.is_stream) {
    // The next reader can open it afresh, so nothing is kept.
    raw_ =
        std::make_unique<PipeStream>(listed_, std::make_shared<KeptPipe>(),
                                     PipeStream::Mode::kConsume, context_.settings.check_cancelled);
  } else {
    if (!file_) file_ = std::make_shared<InputFile>(listed_, ReadMethod::kPread);
    raw_ = std::make_unique<RegularStream>(file_);
  }

  std::string head;
  Fill(*raw_, head, Compression::kHeadBytes);
  if (IsCompressed(listed_, head, *context_.framing)) {
    decompressed_.emplace(listed_.name(), head, *raw_, context_.settings);
  } else {
    unread_ = held_ = std::move(head);
  }
}

void FileContent::PutBack(std::string_view bytes) {
  unread_ = held_ = std::string(bytes).append(unread_);
  delivered_bytes_ -= bytes.size();
}

std::uint64_t FileContent::stored_bytes() const {
  return decompressed_ ? decompressed_->compressed_bytes() : delivered_bytes_;
}

}  // namespace spillway::detail
