// What the server answers over HTTP, once it knows who asks.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <spillway/error.h>

#include "server/desk.h"

namespace spillway::server {

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> parameters;
  std::string_view body;

  std::string Parameter(const std::string& name, const std::string& otherwise = {}) const {
    const auto found = parameters.find(name);
    return found != parameters.end() ? found->second : otherwise;
  }
};

struct Reply {
  std::string body = {};
  std::string type = "text/plain; charset=utf-8";
  int status = 200;
  bool refreshes = false;  // A browser is to load it again now and then.
};

// A request that is answered with this status. Other Errors get one by their codes.
class HttpFailure : public Error {
 public:
  HttpFailure(int status, std::string_view message)
      : Error(ErrorCode::kUsage, message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

// Throws HttpFailure unless the caller may see an entry with that id.
history::Status InspectById(Desk& desk, const std::string& id);

Reply AnswerOozie(Desk& desk, const Request& request);
Reply AnswerPage(Desk& desk, const Request& request);
Reply Metrics(const Overview& overview, const std::map<history::State, std::int64_t>& ended_counts);

}  // namespace spillway::server
