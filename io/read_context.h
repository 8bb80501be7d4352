#pragma once

#include <spillway/error.h>
#include <spillway/files.h>
#include <spillway/framing.h>

#include "files_state.h"
#include "listing.h"
#include "split.h"

namespace spillway::detail {

// What everything that reads one input's files needs.
struct ReadContext {
  Files files;
  FramingPtr framing;
  SplitSettings settings = {};

  // Runs `read`. Returns false if that finds the file damaged and such files are passed over.
  template <class Read>
  bool Survives(const ListedFile& listed, Read read) const {
    try {
      read();
      return true;
    } catch (const Error& error) {
      // The error may be another thread's, which a check for cancellation passed on.
      settings.check_cancelled();
      if (!FilesState::PassesOver(files, listed.name(), error)) throw;
      return false;
    }
  }
};

}  // namespace spillway::detail
