#pragma once

#include <bitset>
#include <filesystem>
#include <optional>

#include "file.h"
#include "home.h"
#include "program/job_channel.h"

namespace spillway::history {

using CpuSet = std::bitset<4096>;

// What an attempt may use. The job reads the allowance, and its supervisor enforces the rest.
struct Grant {
  detail::Allowance allowance = {};
  CpuSet cpus = {};  // None leaves the affinity alone.
};

enum class Order : char { kKill = 'k', kRequeue = 'r', kEnforceGrant = 'g' };

// The files of an attempt that is under way. Whoever runs it keeps a FIFO there open for reading.
// So anyone can tell whether it lives, wait for its end and send it orders, with no process id that
// might have passed to another, and no lock that might outlive it.
class JobFolder {
 public:
  JobFolder(const Home& home, Id id, int attempt) : path_(home.JobFolder(id, attempt)) {}

  const std::filesystem::path& path() const { return path_; }

  // Returns the FIFO's reading end. `user` may write the job's news, and its report if one is
  // wanted.
  detail::File Create(const Grant& grant, uid_t user, bool wants_report) const;
  void Remove() const;

  // The FIFO's writing end, on which poll() gives POLLERR once the attempt is over. Nothing if it
  // is over already.
  std::optional<detail::File> Connect() const;
  // These do nothing if it is over. The process must be ignoring SIGPIPE.
  void Send(Order order) const;
  void Replace(const Grant& grant) const;
  std::optional<Grant> ReadGrant() const;

 private:
  std::filesystem::path path_;
};

}  // namespace spillway::history
