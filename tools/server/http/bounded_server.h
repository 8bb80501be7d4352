#pragma once

#include <httplib.h>

#include <cstddef>

namespace spillway::server {

// cpp-httplib reads headers, and bodies without a length, for as long as a client sends them. This
// takes one request from each connection, within limits on its size and time.
class BoundedServer final : public httplib::Server {
 public:
  static constexpr std::size_t kMaxHeadBytes = 64 << 10;
  static constexpr std::size_t kMaxBodyBytes = 1 << 20;

  BoundedServer();

 private:
  bool process_and_close_socket(socket_t socket) override;
};

}  // namespace spillway::server
