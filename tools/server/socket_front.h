#pragma once

#include <sys/types.h>

#include <map>
#include <mutex>

#include "history/socket.h"
#include "server_core.h"

namespace spillway::server {

// Answers history::RemoteService, with a thread for each connection. Those threads end only with
// the process, so this must never be destroyed.
class SocketFront {
 public:
  explicit SocketFront(ServerCore& core)
      : core_(core), listener_(history::Socket::Listen(core.home())) {}

  // Waits for a connection, and starts its thread.
  void AcceptOne();

 private:
  void Converse(const history::Socket& socket, uid_t uid);

  ServerCore& core_;
  history::Socket listener_;
  std::mutex mutex_;
  std::map<uid_t, int> connections_;
};

}  // namespace spillway::server
