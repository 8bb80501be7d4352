#pragma once

#include <filesystem>
#include <string>

#include <spillway/sink.h>

#include "output_digest.h"

namespace spillway::detail {

// The output whose place is taken.
struct StandInFor {
  std::string name = {};  // Tells the job's outputs apart in the digest; empty for the main one.
  std::string path = {};  // Empty for standard output, which is not synced.
  bool is_directory = false;
};

// Compresses, writes and syncs as the real output would, but to unnamed files in `temp_dir`, and
// shows the bytes to `digester`, which must outlive it.
SinkPtr StandInSink(const StandInFor& output, const std::filesystem::path& temp_dir,
                    OutputDigester& digester);

}  // namespace spillway::detail
