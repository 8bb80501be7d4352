#include "home.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include <fmt/core.h>
#include <spillway/error.h>

#include "account.h"
#include "file.h"

namespace spillway::history {

namespace fs = std::filesystem;

Home Home::FromEnvironment() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path home = variable(kHomeVariable); !home.empty()) return Home(home);
  if (const fs::path state = variable("XDG_STATE_HOME"); state.is_absolute()) {
    return Home(state / "spillway");
  }
  fs::path user_home = variable("HOME");
  if (user_home.empty()) user_home = Account::Of(geteuid()).home;
  return Home(user_home / ".local/state/spillway");
}

void Home::Prepare() const {
  const fs::path whole = (path_ / "").parent_path();
  std::error_code shows_below;
  fs::create_directories(whole.parent_path(), shows_below);
  MakeDirectory(whole, 0700);
  const uid_t owner = detail::File::Open(path_, O_PATH | O_DIRECTORY).Status().st_uid;
  if (owner != geteuid()) {
    throw Error(ErrorCode::kIo,
                fmt::format("{} belongs to {}: others can use it only through a running server, or "
                            "set {} to a directory of their own",
                            path_.string(), Account::Of(owner).name, kHomeVariable));
  }
  MakeDirectory(path_ / "logs", 0700);
  // Another user's job has to reach its own files in here.
  MakeDirectory(running(), 0711);
  // SQLite gives its other files the mode of this one. Closing it here would drop SQLite's locks.
  if (mknod(database().c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST) {
    detail::ThrowSystemError("creating", database().string());
  }
}

fs::path Home::JobFolder(Id id, int attempt) const {
  return running() / fmt::format("{}.{}", id, attempt);
}

fs::path Home::LogFile(Id id, int attempt, Log log) const {
  return path_ / "logs" / fmt::format("{}.{}.{}", id, attempt, detail::NameOf(log));
}

void MakeDirectory(const fs::path& path, mode_t mode) {
  // The umask has no say.
  if (mkdir(path.c_str(), mode) == 0 ? chmod(path.c_str(), mode) != 0 : errno != EEXIST) {
    detail::ThrowSystemError("creating", path.string());
  }
}

}  // namespace spillway::history
