#pragma once

#include <memory>
#include <string>

#include "server/server_core.h"

namespace spillway::server {

class BoundedServer;

// Answers on 127.0.0.1 those who have a token.
class HttpFront {
 public:
  // Port 0 is any that is free. Throws Error.
  HttpFront(ServerCore& core, int port);
  HttpFront(const HttpFront&) = delete;
  HttpFront& operator=(const HttpFront&) = delete;
  ~HttpFront();

  std::string url() const;
  // Never returns, but throws Error if it cannot go on.
  void Serve();

 private:
  std::unique_ptr<BoundedServer> server_;
  int port_;
};

}  // namespace spillway::server
