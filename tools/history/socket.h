#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <utility>

#include <nlohmann/json_fwd.hpp>

#include "home.h"
#include "streaming/descriptor.h"

namespace spillway::history {

// The server's Unix socket. A message is its size in four bytes, and then MessagePack, in which
// arguments and paths may hold any bytes.
class Socket {
 public:
  // Nothing if no server listens in that home. Throws Error if it is not ours to use.
  static std::optional<Socket> Connect(const Home& home);
  // Replaces a dead server's socket.
  static Socket Listen(const Home& home);
  static std::filesystem::path PathIn(const Home& home);

  // Nothing after a failure, such as running out of descriptors.
  std::optional<Socket> Accept() const;
  int descriptor() const { return descriptor_.number(); }
  // Who is at the other end, as the kernel knows it.
  uid_t PeerUser() const;

  // These return false, or nothing, if the other end has gone.
  bool Send(const nlohmann::json& message) const;
  // Throws Error if the message is too large, too deeply nested or malformed.
  std::optional<nlohmann::json> Receive(std::size_t max_bytes) const;

 private:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}

  jobs::streaming::Descriptor descriptor_;
};

}  // namespace spillway::history
