#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "entry_json.h"
#include "pages.h"
#include "service.h"
#include "socket.h"

namespace spillway::history {

inline constexpr int kProtocolVersion = 1;
inline constexpr std::size_t kMaxRequestBytes = 32 * detail::kMiB;

// Asks the server. A request is [version, method, [argument...]], and its answer is {result} or
// {error, code}. Every method may be repeated, which is what happens when the server restarts.
class RemoteService final : public Service {
 public:
  static constexpr std::chrono::seconds kUsualPatience{60};

  // Throws Error, which says how to start one, if no server answers within a second.
  explicit RemoteService(const Home& home);
  // `patience` is how long a server that has gone may take to come back.
  RemoteService(Home home, std::optional<Socket> socket,
                std::chrono::seconds patience = kUsualPatience);

  template <class... Arguments>
  Json Call(const char* method, const Arguments&... arguments) {
    return Ask(Json::array({kProtocolVersion, method, Json::array({Json(arguments)...})}));
  }

  std::vector<Entry> List(const Filter& filter) override;
  Id Find(const std::string& id_or_name) override;
  Status Inspect(Id id) override;
  std::string ReadLog(Id id, int attempt, Log log, std::uint64_t offset) override;
  std::vector<Entry> Await(const std::vector<Id>& ids, int milliseconds) override;
  void Kill(Id id) override;
  void Describe(Id workflow, const Outline& outline) override;
  void Record(Id workflow, const Node& node) override;
  Id StartStep(Id workflow, const Node& node, const Submission& submission) override;
  void Conclude(Id workflow, State state, const std::string& message) override;

 private:
  Json Ask(const Json& request);

  Home home_;
  std::optional<Socket> socket_;
  std::chrono::seconds patience_;
};

}  // namespace spillway::history
