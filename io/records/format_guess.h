#pragma once

#include <string>

#include <spillway/framing.h>

namespace spillway::records {

struct FormatGuess {
  std::string format;
  bool is_unmistakable = false;
  bool is_json_document = false;
};

FormatGuess GuessFormat(const FileStart& sample);

// Throws Error(kUsage), with a suggestion, if there is none.
std::string UnmistakableFormat(const FileStart& sample);

}  // namespace spillway::records
