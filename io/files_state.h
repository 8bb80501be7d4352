#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <spillway/error.h>
#include <spillway/files.h>

#include "listing.h"
#include "pipe_stream.h"

namespace spillway::detail {

// A fault in an input file itself, rather than in its records.
class DamagedFile : public Error {
 public:
  explicit DamagedFile(std::string_view message, ErrorCode code = ErrorCode::kBadInput)
      : Error(code, message) {}
};

// What the copies of one Files share. Any thread may use it.
class FilesState {
 public:
  // A pipe that is to be kept stays here for the next reader; any other is taken out.
  static std::shared_ptr<KeptPipe> Pipe(const Files& files, const ListedFile& listed,
                                        PipeStream::Mode mode);

  // Whether `error`, which arose in reading the file `name`, is one to pass that file over for.
  // If so on_damaged hears of it, unless it has heard of that file before.
  static bool PassesOver(const Files& files, const std::string& name, const Error& error);
  // The files that have been passed over, each with its error's message.
  static std::map<std::string, std::string> PassedOver(const Files& files);

 private:
  std::mutex mutex_;
  std::map<std::pair<dev_t, ino_t>, std::shared_ptr<KeptPipe>> pipes_;
  std::map<std::string, std::string> damaged_;
};

}  // namespace spillway::detail
