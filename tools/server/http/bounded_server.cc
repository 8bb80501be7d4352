#include "bounded_server.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <string>

#include "streaming/descriptor.h"

namespace spillway::server {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kHttpThreads = 32;

class BoundedStream final : public httplib::Stream {
 public:
  explicit BoundedStream(socket_t socket) : socket_(socket) {}

  void Allow(std::size_t bytes, std::chrono::seconds time) {
    allowed_bytes_ = bytes;
    deadline_ = std::chrono::steady_clock::now() + time;
  }

  // Closing with bytes unread would reset the connection, and the client might miss the answer.
  void Linger() {
    shutdown(socket(), SHUT_WR);
    Allow(0, 1s);
    while (Fill()) unread_ = {};
  }

  bool is_readable() const override { return !unread_.empty() || Await(POLLIN); }
  bool is_writable() const override { return Await(POLLOUT); }

  ssize_t read(char* to, std::size_t size) override {
    if (allowed_bytes_ == 0 || (unread_.empty() && !Fill())) return -1;
    size = std::min({size, unread_.size(), allowed_bytes_});
    std::copy_n(unread_.begin(), size, to);
    unread_ = unread_.subspan(size);
    allowed_bytes_ -= size;
    return static_cast<ssize_t>(size);
  }

  ssize_t write(const char* from, std::size_t size) override {
    return is_writable() ? send(socket(), from, size, MSG_NOSIGNAL | MSG_DONTWAIT) : -1;
  }

  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return socket_.number(); }

 private:
  bool Await(short events) const {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
    pollfd wait{socket(), events, 0};
    return left > 0ms && poll(&wait, 1, static_cast<int>(left.count())) > 0;
  }

  bool Fill() {
    const ssize_t bytes = Await(POLLIN) ? recv(socket(), buffer_.data(), buffer_.size(), 0) : 0;
    unread_ = std::span(buffer_).first(static_cast<std::size_t>(std::max<ssize_t>(bytes, 0)));
    return bytes > 0;
  }

  jobs::streaming::Descriptor socket_;
  std::array<char, 16 << 10> buffer_{};
  std::span<char> unread_;
  std::size_t allowed_bytes_ = 0;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace

BoundedServer::BoundedServer() {
  new_task_queue = [] { return new httplib::ThreadPool(kHttpThreads); };
  set_payload_max_length(kMaxBodyBytes);
  // The usual SO_REUSEPORT would let a second server take half of the requests.
  set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
}

bool BoundedServer::process_and_close_socket(socket_t socket) {
  BoundedStream stream(socket);
  stream.Allow(kMaxHeadBytes, 10s);
  bool is_closed = false;
  const bool is_answered = process_request(stream, true, is_closed, [&](httplib::Request& request) {
    stream.Allow(kMaxBodyBytes, 30s);
    // Every body is taken as it is, and every answer is given whole.
    request.headers.erase("Content-Type");
    request.headers.erase("Accept-Encoding");
    request.ranges.clear();
    if (!request.has_header("Content-Length")) request.set_header("Content-Length", "0");
  });
  stream.Linger();
  return is_answered;
}

}  // namespace spillway::server
