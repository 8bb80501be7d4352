#include "socket_front.h"

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "desk.h"
#include "history/remote_service.h"

namespace spillway::server {
namespace {

using history::Json;

// So that no user can take all threads and descriptors from the others.
constexpr int kMaxConnectionsPerUser = 1000;

using Method = std::function<Json(Desk&, const Json& arguments)>;

template <class Result, class Owner, class... Parameters>
Method Calling(Result (Owner::*method)(Parameters...)) {
  return [method](Desk& desk, const Json& arguments) -> Json {
    const auto call = [&](const auto&... values) { return (desk.*method)(values...); };
    const auto values = arguments.get<std::tuple<std::decay_t<Parameters>...>>();
    if constexpr (std::is_void_v<Result>) {
      std::apply(call, values);
      return nullptr;
    } else {
      return std::apply(call, values);
    }
  };
}

Json Answer(Desk& desk, const Json& request) {
  static const std::map<std::string, Method> methods = {
      {"list", Calling(&Desk::List)},
      {"find", Calling(&Desk::Find)},
      {"inspect", Calling(&Desk::Inspect)},
      {"read_log", Calling(&Desk::ReadLog)},
      {"await", Calling(&Desk::Await)},
      {"kill", Calling(&Desk::Kill)},
      {"describe", Calling(&Desk::Describe)},
      {"record", Calling(&Desk::Record)},
      {"start_step", Calling(&Desk::StartStep)},
      {"conclude", Calling(&Desk::Conclude)},
      {"submit", Calling(&Desk::Submit)},
      {"submit_workflow", Calling(&Desk::SubmitWorkflow)},
      {"resume", Calling(&Desk::Resume)},
      {"look", Calling(&Desk::Look)},
      {"reload", Calling(&Desk::Reload)},
      {"set_draining", Calling(&Desk::SetDraining)},
      {"issue_token", Calling(&Desk::IssueToken)},
      {"revoke_tokens", Calling(&Desk::RevokeTokens)},
      {"file_cache", Calling(&Desk::FileCache)},
      {"unfinished", Calling(&Desk::Unfinished)},
  };
  const auto method = methods.find(request.at(1).get<std::string>());
  if (request.at(0) != history::kProtocolVersion || method == methods.end()) {
    throw Error(ErrorCode::kBadInput, "the server is of another Spillway release; restart it");
  }
  desk.BeginRequest();
  return {{"result", method->second(desk, request.at(2))}};
}

// What `step` returns, or else the failure as an answer.
Json OrFailure(const std::function<Json()>& step) {
  try {
    return step();
  } catch (const Error& error) {
    return {{"error", error.what()}, {"code", error.code()}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}, {"code", ErrorCode::kIo}};
  }
}

}  // namespace

void SocketFront::AcceptOne() {
  std::optional<history::Socket> accepted = listener_.Accept();
  if (!accepted) return std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const uid_t uid = accepted->PeerUser();
  const std::scoped_lock lock(mutex_);
  // A client takes this for a restart, and tries again.
  if (connections_[uid] == kMaxConnectionsPerUser) return;
  std::thread([this, uid, socket = *std::move(accepted)] {
    Converse(socket, uid);
    const std::scoped_lock ending(mutex_);
    --connections_[uid];
  }).detach();
  ++connections_[uid];
}

void SocketFront::Converse(const history::Socket& socket, uid_t uid) {
  const Json last_word = OrFailure([&] {
    Desk desk(core_, Caller::Of(uid));
    // Nothing of a stranger's is even read.
    desk.BeginRequest();
    while (const std::optional<Json> request = socket.Receive(history::kMaxRequestBytes)) {
      socket.Send(OrFailure([&] { return Answer(desk, *request); }));
    }
    return Json();
  });
  if (!last_word.is_null()) socket.Send(last_word);
}

}  // namespace spillway::server
