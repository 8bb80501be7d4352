// Compressed test data comes from the usual programs, not from our own encoders.
#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/scratch_directory.h"

namespace spillway::test {

inline const std::vector<std::string> kCompressors = {"gzip", "zstd", "bzip2", "xz", "lz4"};

// What a shell command prints when given `bytes`.
inline std::string Through(const std::string& command, std::string_view bytes) {
  const ScratchDirectory scratch;
  const std::string line =
      "(" + command + ") <'" + scratch.Write("in", bytes) + "' >'" + scratch / "out" + "'";
  // NOLINTNEXTLINE(cert-env33-c): the commands are the tests' own.
  if (std::system(line.c_str()) != 0) throw std::runtime_error(command + " failed");
  return scratch.Read("out");
}

}  // namespace spillway::test
