#include "remote_service.h"

#include <cstdint>
#include <limits>
#include <thread>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "local_service.h"

namespace spillway::history {

std::unique_ptr<Service> OpenService(const Home& home) {
  // The history's owner needs a server only to hear why a job waits.
  std::optional<Socket> socket = Socket::Connect(home);
  if (!socket) return std::make_unique<LocalService>(home);
  return std::make_unique<RemoteService>(home, std::move(socket));
}

RemoteService::RemoteService(const Home& home) : RemoteService(home, Socket::Connect(home)) {
  // A script may just have started it.
  for (int tries = 0; !socket_ && tries < 50; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    socket_ = Socket::Connect(home);
  }
  if (socket_) return;
  throw Error(ErrorCode::kIo, fmt::format("no server is running in {}; start one with 'spillway "
                                          "serve', or set {} to the home of one",
                                          home.path().string(), kHomeVariable));
}

RemoteService::RemoteService(Home home, std::optional<Socket> socket, std::chrono::seconds patience)
    : home_(std::move(home)), socket_(std::move(socket)), patience_(patience) {}

Json RemoteService::Ask(const Json& request) {
  const auto start = std::chrono::steady_clock::now();
  for (std::chrono::milliseconds pause(5);;
       pause = std::min(2 * pause, std::chrono::milliseconds(200))) {
    if (!socket_) socket_ = Socket::Connect(home_);
    // A server that refuses may hang up before it has read everything, but still says why.
    if (socket_) socket_->Send(request);
    std::optional<Json> answer =
        socket_ ? socket_->Receive(std::numeric_limits<std::uint32_t>::max()) : std::nullopt;
    if (answer && answer->contains("error")) {
      throw Error(answer->at("code").get<ErrorCode>(), answer->at("error").get<std::string>());
    }
    if (answer) return std::move(answer->at("result"));
    socket_.reset();
    if (std::chrono::steady_clock::now() - start > patience_) {
      throw Error(ErrorCode::kIo,
                  "the server went away before it answered, and has not come back; "
                  "'spillway jobs' shows what it had taken");
    }
    std::this_thread::sleep_for(pause);
  }
}

std::vector<Entry> RemoteService::List(const Filter& filter) { return Call("list", filter); }

Id RemoteService::Find(const std::string& id_or_name) { return Call("find", id_or_name); }

Status RemoteService::Inspect(Id id) { return Call("inspect", id); }

std::string RemoteService::ReadLog(Id id, int attempt, Log log, std::uint64_t offset) {
  return Call("read_log", id, attempt, log, offset);
}

std::vector<Entry> RemoteService::Await(const std::vector<Id>& ids, int milliseconds) {
  return Call("await", ids, milliseconds);
}

void RemoteService::Kill(Id id) { Call("kill", id); }

void RemoteService::Describe(Id workflow, const Outline& outline) {
  Call("describe", workflow, outline);
}

void RemoteService::Record(Id workflow, const Node& node) { Call("record", workflow, node); }

Id RemoteService::StartStep(Id workflow, const Node& node, const Submission& submission) {
  return Call("start_step", workflow, node, submission);
}

void RemoteService::Conclude(Id workflow, State state, const std::string& message) {
  Call("conclude", workflow, state, message);
}

}  // namespace spillway::history
