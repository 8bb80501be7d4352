#include <utility>

#include <spillway/scratch_file.h>

#include "hash.h"
#include "spill_files.h"

namespace spillway {

struct ScratchFile::State {
  std::filesystem::path directory;
  detail::SpillFile file = {};
};

ScratchFile::ScratchFile(std::filesystem::path temp_dir)
    : state_(new State{detail::TempDirectory(std::move(temp_dir))}) {}

ScratchFile::ScratchFile(ScratchFile&& other) noexcept = default;
ScratchFile& ScratchFile::operator=(ScratchFile&& other) noexcept = default;
ScratchFile::~ScratchFile() = default;

std::uint64_t ScratchFile::Append(std::string_view bytes) {
  return state_->file.Append(state_->directory, bytes).offset;
}

void ScratchFile::Read(std::uint64_t offset, std::span<char> to) const {
  if (to.empty()) return;
  const detail::Extent extent{&state_->file.Open(state_->directory), offset, to.size()};
  if (extent.file->ReadAt(to, offset) != to.size()) extent.ThrowDamaged();
}

ScratchFile::Piece ScratchFile::Keep(std::string_view bytes) {
  return {Append(bytes), bytes.size(), detail::Hash(bytes)};
}

void ScratchFile::Fetch(const Piece& piece, std::string& to) const {
  to.resize(piece.bytes);
  Read(piece.offset, to);
  if (detail::Hash(to) != piece.checksum) {
    detail::Extent{&state_->file.Open(state_->directory)}.ThrowDamaged();
  }
}

}  // namespace spillway
