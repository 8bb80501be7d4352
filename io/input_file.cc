#include "input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <spillway/error.h>

#include "files_state.h"
#include "pages.h"

namespace spillway::detail {
namespace {

// Mapping a smaller file costs more than copying it.
constexpr std::size_t kMinMappedBytes = 256 * kKiB;
constexpr std::size_t kComparedBytes = 256;
// A file of this size is read whole, in one call. What becomes of it afterwards does not matter.
constexpr std::size_t kMaxHeldBytes = 32 * kKiB;

std::string FirstBytes(const File& file, std::uint64_t listed_bytes) {
  std::string bytes(listed_bytes <= kMaxHeldBytes ? listed_bytes : kComparedBytes, '\0');
  bytes.resize(file.ReadAt(bytes, 0));
  return bytes;
}

}  // namespace

File OpenListed(const ListedFile& listed) {
  if (listed.path == "-") return File::Duplicate(STDIN_FILENO, listed.name());
  // Opening a FIFO would wait for its writer, where no cancellation can reach.
  return File::Open(listed.path, listed.is_stream ? O_RDONLY | O_NONBLOCK : O_RDONLY);
}

std::uint64_t Fingerprint(std::string_view first_bytes) {
  return std::hash<std::string_view>()(first_bytes);
}

ChangeDetector::ChangeDetector(const File& file, const ListedFile& listed) : bytes_(listed.bytes) {
  const struct stat status = file.Status();
  if (status.st_dev != listed.device || status.st_ino != listed.inode) {
    throw DamagedFile(file.name() + " was replaced while the job ran");
  }
  first_bytes_ = FirstBytes(file, bytes_);
  if (listed.fingerprint != 0 && listed.fingerprint != Fingerprint(first_bytes_))
    ThrowChanged(file);
}

void ChangeDetector::Check(const File& file) const {
  if (holds_all()) return;
  if (static_cast<std::uint64_t>(file.Status().st_size) < bytes_ ||
      FirstBytes(file, bytes_) != first_bytes_) {
    ThrowChanged(file);
  }
}

void ChangeDetector::ThrowChanged(const File& file) {
  throw DamagedFile(file.name() + " shrank or was rewritten while it was read");
}

InputFile::InputFile(const ListedFile& listed, ReadMethod method)
    : file_(OpenListed(listed)), bytes_(listed.bytes), changes_(file_, listed) {
  if (method == ReadMethod::kMmap && bytes_ >= kMinMappedBytes) {
    mapping_ = Mapping::TryMap(file_, bytes_);
  }
}

void InputFile::Read(std::uint64_t offset, std::span<char> to) const {
  const std::size_t bytes = changes_.holds_all() ? first_bytes().copy(to.data(), to.size(), offset)
                                                 : file_.ReadAt(to, offset);
  if (bytes != to.size()) ChangeDetector::ThrowChanged(file_);
}

std::string_view InputFile::Copy(std::uint64_t offset, std::size_t bytes,
                                 ByteBuffer& scratch) const {
  bytes = std::min<std::uint64_t>(bytes, bytes_ - offset);
  scratch.Truncate(0);
  char* const to = scratch.Reserve(bytes);
  Read(offset, {to, bytes});
  return {to, bytes};
}

std::string_view InputFile::View(std::uint64_t offset, std::size_t bytes,
                                 ByteBuffer& scratch) const {
  if (!mapping_) return Copy(offset, bytes, scratch);
  bytes = std::min<std::uint64_t>(bytes, bytes_ - offset);
  mapping_->Populate(offset, offset + bytes);
  return {mapping_->data() + offset, bytes};
}

void InputFile::Release(std::uint64_t begin, std::uint64_t end) const {
  if (mapping_) mapping_->Release(begin, end);
}

void InputFile::CheckUnchanged() const {
  changes_.Check(file_);
  CheckNoFault();
}

void InputFile::CheckNoFault() const {
  if (!mapping_ || !mapping_->faulted()) return;
  changes_.Check(file_);
  throw Error(ErrorCode::kIo, "reading " + file_.name(), EIO);
}

}  // namespace spillway::detail
