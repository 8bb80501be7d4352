#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/files.h>

#include "file.h"
#include "listing.h"
#include "mapping.h"

namespace spillway::detail {

// Opens a listed file, or standard input.
File OpenListed(const ListedFile& listed);

// For ListedFile::fingerprint.
std::uint64_t Fingerprint(std::string_view first_bytes);

// Notices when a regular file is cut short or rewritten, even if it has since grown back.
class ChangeDetector {
 public:
  // Throws Error if `file` is no longer the one that was listed.
  ChangeDetector(const File& file, const ListedFile& listed);

  std::string_view first_bytes() const { return first_bytes_; }
  bool holds_all() const { return first_bytes_.size() == bytes_; }

  // Throws Error if what was read so far cannot be trusted.
  void Check(const File& file) const;
  [[noreturn]] static void ThrowChanged(const File& file);

 private:
  std::uint64_t bytes_;
  std::string first_bytes_;
};

// An open regular file, shared by the threads that read its splits.
class InputFile {
 public:
  InputFile(const ListedFile& listed, ReadMethod method);

  std::string_view name() const { return file_.name(); }
  std::uint64_t size() const { return bytes_; }
  // A few hundred, or all of a small file.
  std::string_view first_bytes() const { return changes_.first_bytes(); }

  // Fills `to`, which must lie within the file.
  void Read(std::uint64_t offset, std::span<char> to) const;

  // Up to `bytes` from `offset`; fewer only at the end. Copy leaves them in `scratch`. View does
  // so only if the file is not mapped, and must be followed by Release.
  std::string_view Copy(std::uint64_t offset, std::size_t bytes, ByteBuffer& scratch) const;
  std::string_view View(std::uint64_t offset, std::size_t bytes, ByteBuffer& scratch) const;
  void Release(std::uint64_t begin, std::uint64_t end) const;

  // Throws Error if what was read so far cannot be trusted.
  void CheckUnchanged() const;
  // The same, but without a system call it sees only truncation that raised a signal.
  void CheckNoFault() const;

 private:
  File file_;
  std::uint64_t bytes_;
  ChangeDetector changes_;
  std::unique_ptr<Mapping> mapping_;
};

}  // namespace spillway::detail
