#include "work_file.h"

#include <fcntl.h>

#include <string>

#include "hash.h"

namespace spillway::detail {

WorkFileWriter::WorkFileWriter(const std::filesystem::path& path)
    : files_(File::Open(path, O_WRONLY | O_CREAT | O_TRUNC)) {}

FilePiece WorkFileWriter::Add(std::string_view bytes) {
  return {files_.Append(0, bytes).offset, bytes.size(), Hash(bytes)};
}

void WorkFileWriter::CloseWith(std::string_view message) {
  Add(EncodeMessage(Add(message)));
  files_.Close();
}

WorkFileReader::WorkFileReader(const std::filesystem::path& path)
    : file_(File::Open(path, O_RDONLY)),
      start_(static_cast<std::uint64_t>(file_.Status().st_size)) {}

FilePiece WorkFileReader::TakeLast() {
  std::string footer(FixedBytes<FilePiece>(), 0);
  if (start_ < footer.size()) Extent{&file_}.ThrowDamaged();
  const std::uint64_t end = start_ - footer.size();
  const bool is_whole = file_.ReadAt(footer, end) == footer.size();
  const auto message = DecodeMessage<FilePiece>(footer);
  // Zeros, as a crash may leave, fail at the checksum.
  if (!is_whole || message.bytes > end || message.offset > end - message.bytes) {
    Extent{&file_}.ThrowDamaged();
  }
  start_ = end - message.bytes - message.offset;
  return message;
}

std::string_view WorkFileReader::Read(const FilePiece& piece, ByteBuffer& to) const {
  to.Truncate(0);
  char* const data = to.Reserve(piece.bytes);
  to.SetEnd(data + file_.ReadAt({data, piece.bytes}, start_ + piece.offset));
  if (Hash(to.view()) != piece.checksum) Extent{&file_}.ThrowDamaged();
  return to.view();
}

void WorkFileReader::ReadPiece(const std::filesystem::path& path, const FilePiece& piece,
                               ByteBuffer& to) {
  WorkFileReader reader(path);
  reader.start_ = 0;
  reader.Read(piece, to);
}

}  // namespace spillway::detail
