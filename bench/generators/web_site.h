#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "log_clock.h"
#include "random.h"

namespace spillway::bench {

struct Request {
  uint32_t client = 0;
  std::string_view user;  // "-" for most.
  std::string_view method;
  std::string_view path;
  std::string query;  // Empty, or from its question mark on.
  std::string_view protocol;
  uint64_t status = 0;
  std::optional<uint64_t> bytes;
  std::string referer;
  std::string_view agent;
};

// The traffic behind the web servers' logs: Zipf over 2 million clients and over 50,000 paths.
class WebSite {
 public:
  explicit WebSite(uint64_t seed);

  // The result lasts until the next call.
  const Request& NextRequest();
  const LogClock& clock() const { return clock_; }

 private:
  void DrawTarget();
  void DrawResponse();
  void DrawReferer();
  std::string MakePath();
  std::string MakeAgent();

  Random random_;
  Zipf clients_;
  Zipf path_ranks_;
  std::vector<std::string> words_;
  std::vector<std::string> paths_;
  std::vector<std::string> agents_;
  LogClock clock_;
  Request request_;
};

}  // namespace spillway::bench
