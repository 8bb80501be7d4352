#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/framing.h>

#include "listing.h"

namespace spillway::detail {

// An input's files, and what their first bytes say of those that planning has opened. A file that
// has been opened has a fingerprint.
class ProbedFiles {
 public:
  struct Decoder {
    bool was_probed = false;
    bool is_needed = false;
    std::uint64_t bytes = 0;
  };

  // Opens the largest files and the newest. The framing must outlive this.
  ProbedFiles(std::vector<ListedFile> files, const Framing& framing);

  // A file that cannot be opened is left for its own task to report.
  void Probe(std::size_t file);

  std::span<const ListedFile> all() const { return files_; }
  const ListedFile& operator[](std::size_t file) const { return files_[file]; }
  std::size_t size() const { return files_.size(); }
  const Decoder& decoder(std::size_t file) const { return decoders_[file]; }

 private:
  template <class Measure>
  void ProbeGreatest(Measure ListedFile::* measure);

  const Framing& framing_;
  std::vector<ListedFile> files_;
  std::vector<Decoder> decoders_;
};

}  // namespace spillway::detail
