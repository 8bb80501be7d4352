#include "socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <spillway/error.h>

#include "account.h"
#include "file.h"
#include "printable.h"

namespace spillway::history {
namespace {

constexpr const char* kSocketName = "socket";

// Calls bind or connect. An address holds only 108 bytes, so it goes by way of the open directory.
int AtSocketIn(const Home& home, int socket, int (*call)(int, const sockaddr*, socklen_t)) {
  const jobs::streaming::Descriptor directory(open(home.path().c_str(), O_PATH | O_CLOEXEC));
  if (!directory.is_open()) return errno;
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/{}", directory.number(), kSocketName);
  return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
}

bool ReceiveAll(int socket, std::span<char> to) {
  while (!to.empty()) {
    const ssize_t bytes = recv(socket, to.data(), to.size(), 0);
    if (bytes < 0 && errno == EINTR) continue;
    if (bytes <= 0) return false;
    to = to.subspan(static_cast<std::size_t>(bytes));
  }
  return true;
}

// The parser recurses, so a first pass finds what would overflow the stack.
struct DepthCheck final : nlohmann::json_sax<nlohmann::json> {
  bool start_object(std::size_t) override { return ++depth < 16; }
  bool start_array(std::size_t) override { return ++depth < 16; }
  bool end_object() override { return depth-- > 0; }
  bool end_array() override { return depth-- > 0; }
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool key(string_t&) override { return true; }
  bool binary(binary_t&) override { return false; }
  bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception&) override {
    return false;
  }

  int depth = 0;
};

}  // namespace

std::filesystem::path Socket::PathIn(const Home& home) { return home.path() / kSocketName; }

std::optional<Socket> Socket::Connect(const Home& home) {
  Socket connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  int error = EINTR;
  while (error == EINTR) error = AtSocketIn(home, connection.descriptor(), connect);
  if (error == ENOENT || error == ECONNREFUSED) return std::nullopt;
  if (error != 0) throw Error(ErrorCode::kIo, "connecting to " + PathIn(home).string(), error);
  // A submission holds the whole environment.
  if (const uid_t server = connection.PeerUser(); server != 0 && server != geteuid()) {
    throw Error(ErrorCode::kIo, fmt::format("the server in {} is {}'s own", home.path().string(),
                                            Account::Of(server).name));
  }
  return connection;
}

Socket Socket::Listen(const Home& home) {
  Socket listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const std::filesystem::path path = PathIn(home);
  unlink(path.c_str());
  int error = AtSocketIn(home, listener.descriptor(), bind);
  // Who gets in is decided for each connection.
  if (error == 0 &&
      (chmod(path.c_str(), 0666) != 0 || listen(listener.descriptor(), SOMAXCONN) != 0)) {
    error = errno;
  }
  if (error != 0) throw Error(ErrorCode::kIo, "listening at " + path.string(), error);
  return listener;
}

std::optional<Socket> Socket::Accept() const {
  const int accepted = accept4(descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
  return accepted >= 0 ? std::optional(Socket(accepted)) : std::nullopt;
}

uid_t Socket::PeerUser() const {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    detail::ThrowSystemError("identifying", "the other end of the socket");
  }
  return peer.uid;
}

bool Socket::Send(const nlohmann::json& message) const {
  std::string bytes(sizeof(std::uint32_t), '\0');
  nlohmann::json::to_msgpack(message, bytes);
  const auto size = static_cast<std::uint32_t>(bytes.size() - sizeof(std::uint32_t));
  std::memcpy(bytes.data(), &size, sizeof size);
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t sent = send(descriptor(), left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) left.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::optional<nlohmann::json> Socket::Receive(std::size_t max_bytes) const {
  std::uint32_t size = 0;
  if (!ReceiveAll(descriptor(), {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  if (size > max_bytes) {
    throw Error(ErrorCode::kLimit, "a message takes at most " + detail::PrintableSize(max_bytes));
  }
  std::string bytes(size, '\0');
  if (!ReceiveAll(descriptor(), bytes)) return std::nullopt;
  DepthCheck check;
  if (!nlohmann::json::sax_parse(bytes, &check, nlohmann::json::input_format_t::msgpack)) {
    throw Error(ErrorCode::kBadInput, "the message is not one of Spillway's");
  }
  return nlohmann::json::from_msgpack(bytes);
}

}  // namespace spillway::history
