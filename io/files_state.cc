#include "files_state.h"

#include <cerrno>

namespace spillway::detail {
namespace {

bool IsFaultOfFile(const Error& error) {
  if (dynamic_cast<const DamagedFile*>(&error) != nullptr) return true;
  const int reason = error.system_error().value();
  return error.code() == ErrorCode::kIo && reason != ENOMEM && reason != EMFILE && reason != ENFILE;
}

}  // namespace

SharedFilesState::SharedFilesState() : state(std::make_shared<FilesState>()) {}

std::shared_ptr<KeptPipe> FilesState::Pipe(const Files& files, const ListedFile& listed,
                                           PipeStream::Mode mode) {
  FilesState& state = *files.shared_.state;
  const std::scoped_lock lock(state.mutex_);
  const auto entry = state.pipes_.try_emplace({listed.device, listed.inode}).first;
  if (!entry->second) entry->second = std::make_shared<KeptPipe>();
  std::shared_ptr<KeptPipe> pipe = entry->second;
  if (mode == PipeStream::Mode::kConsume) state.pipes_.erase(entry);
  return pipe;
}

bool FilesState::PassesOver(const Files& files, const std::string& name, const Error& error) {
  if (!files.on_damaged || !IsFaultOfFile(error)) return false;
  FilesState& state = *files.shared_.state;
  const std::scoped_lock lock(state.mutex_);
  if (state.damaged_.emplace(name, error.what()).second) files.on_damaged(error);
  return true;
}

std::map<std::string, std::string> FilesState::PassedOver(const Files& files) {
  FilesState& state = *files.shared_.state;
  const std::scoped_lock lock(state.mutex_);
  return state.damaged_;
}

}  // namespace spillway::detail
