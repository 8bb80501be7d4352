#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace spillway {

// A temporary file that has no name and that only its owner can read. It is created on first use,
// and vanishes with this object or the process. Any thread may use it. Failures throw Error.
class ScratchFile {
 public:
  // An empty `temp_dir` means $TMPDIR, or else /var/tmp.
  explicit ScratchFile(std::filesystem::path temp_dir = {});
  ScratchFile(ScratchFile&& other) noexcept;
  ScratchFile& operator=(ScratchFile&& other) noexcept;
  ~ScratchFile();

  // Returns the offset of the bytes. Appends follow each other without gaps, from 0.
  std::uint64_t Append(std::string_view bytes);
  // Fills `to` with bytes whose Append has returned.
  void Read(std::uint64_t offset, std::span<char> to) const;

  // The same with a checksum: Fetch throws Error(kDamaged) unless it finds what was kept.
  struct Piece {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::uint64_t checksum = 0;
  };
  Piece Keep(std::string_view bytes);
  void Fetch(const Piece& piece, std::string& to) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spillway
