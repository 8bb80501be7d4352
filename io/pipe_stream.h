#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "byte_stream.h"
#include "file.h"
#include "listing.h"

namespace spillway::detail {

// An input that can be read only once, with what has been read of it so far.
struct KeptPipe {
  File file;  // Opened by the first stream.
  std::uint64_t leading_nuls = 0;
  std::string bytes;  // Those after the NULs.
  bool has_ended = false;
};

// Reads what was kept of a pipe, and then the pipe itself.
class PipeStream final : public ByteStream {
 public:
  enum class Mode : bool { kConsume, kKeep };

  // `check_cancelled` is called while waiting. It must outlive the stream.
  PipeStream(const ListedFile& listed, std::shared_ptr<KeptPipe> pipe, Mode mode,
             const std::function<void()>& check_cancelled);

  std::size_t Read(std::span<char> to) override;

 private:
  std::size_t Replay(std::span<char> to) const;
  std::size_t ReadFresh(std::span<char> to);

  std::shared_ptr<KeptPipe> pipe_;
  Mode mode_;
  const std::function<void()>& check_cancelled_;
  std::uint64_t position_ = 0;
};

}  // namespace spillway::detail
