#pragma once

#include <filesystem>
#include <mutex>
#include <string>

#include "dispatcher.h"
#include "timetable.h"

namespace spillway::server {

// What all of the server's threads share.
class ServerCore {
 public:
  // An empty `settings_file` means the home's, which need not exist. Throws Error.
  ServerCore(const history::Home& home, const std::filesystem::path& settings_file);

  // Throws Error, and leaves the old settings in force, unless the whole file is good.
  void Reload();
  // Starts the workflows that are due, and forgets old entries. Call it once a second.
  void KeepTime();

  const history::Home& home() const { return home_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  const Timetable& timetable() const { return timetable_; }

  std::string http_url;  // Set before any thread starts.

 private:
  ServerSettings ReadSettings() const;
  Dispatcher MakeDispatcher() const;
  void OpenHomeToUsers() const;
  history::Id StartScheduled(const ScheduleSettings& schedule, Instant due);

  const history::Home home_;
  const std::filesystem::path settings_file_;
  std::mutex reloading_;
  Dispatcher dispatcher_;
  Timetable timetable_;
  Instant expired_ = 0;
};

}  // namespace spillway::server
