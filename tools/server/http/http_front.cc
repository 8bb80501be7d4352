#include "http_front.h"

#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <exception>
#include <optional>

#include <fmt/core.h>

#include "bounded_server.h"
#include "printable.h"
#include "program/flag_value.h"
#include "routes.h"
#include "tokens.h"

namespace spillway::server {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::size_t kMaxPathBytes = 1000;

// Any port will do, for the sake of tunnels. A name that somebody's DNS points here will not.
bool IsLoopbackHost(const std::string& host) {
  const std::size_t colon = host.rfind(':');
  const bool has_port =
      colon != host.npos && host.find_first_not_of("0123456789", colon + 1) == host.npos;
  const std::string name = host.substr(0, has_port ? colon : host.npos);
  return name == kLoopback || name == "[::1]" || strcasecmp(name.c_str(), "localhost") == 0;
}

// Before any of the body is read.
void CheckHead(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  if (request.get_header_value_count("Host") != 1 || !IsLoopbackHost(host)) {
    throw HttpFailure(403, "the Host header must name 127.0.0.1 or localhost");
  }
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    throw HttpFailure(403, "requests from other sites' pages are refused");
  }
  if (request.path.size() > kMaxPathBytes) throw HttpFailure(414, "the path is too long");
  if (request.has_header("Transfer-Encoding"))
    throw HttpFailure(411, "a body needs a Content-Length");
  if (request.has_header("Content-Encoding"))
    throw HttpFailure(415, "a body must not be compressed");
  if (request.get_header_value<std::uint64_t>("Content-Length") > BoundedServer::kMaxBodyBytes) {
    throw HttpFailure(
        413, "a body takes at most " + detail::PrintableSize(BoundedServer::kMaxBodyBytes));
  }
}

Caller CallerOf(const ServerCore& core, const httplib::Request& request) {
  history::Store store(core.home());
  const std::optional<uid_t> uid = BearerOf(store, request.get_header_value("Authorization"));
  if (uid) return Caller::Of(*uid);
  throw HttpFailure(401,
                    "get a token from 'spillway token', and give it as the password, or as "
                    "'Authorization: Bearer TOKEN'");
}

Reply Route(ServerCore& core, const httplib::Request& raw) {
  Desk desk(core, CallerOf(core, raw));
  desk.RequireUser();
  const Request request{raw.method == "HEAD" ? "GET" : raw.method,
                        raw.path,
                        {raw.params.begin(), raw.params.end()},
                        raw.body};
  if (request.path.starts_with("/oozie/")) return AnswerOozie(desk, request);
  if (request.method != "GET") throw HttpFailure(405, "this can only be read");
  if (request.path == "/metrics") return Metrics(desk.Look(), core.dispatcher().EndedCounts());
  return AnswerPage(desk, request);
}

int StatusFor(const std::exception& failure) {
  if (const auto* http = dynamic_cast<const HttpFailure*>(&failure)) return http->status();
  if (dynamic_cast<const Refusal*>(&failure) != nullptr) return 403;
  const auto* error = dynamic_cast<const Error*>(&failure);
  switch (error != nullptr ? error->code() : ErrorCode::kIo) {
    case ErrorCode::kUsage:
      return 400;
    case ErrorCode::kBadInput:
      return 409;
    case ErrorCode::kLimit:
      return 503;
    default:
      return 500;
  }
}

// Oozie's nearest.
const char* OozieCodeFor(int status) {
  switch (status) {
    case 401:
    case 403:
      return "E0508";
    case 404:
      return "E0604";
    case 409:
      return "E1100";
    default:
      return status < 500 ? "E0302" : "E0307";
  }
}

void Fail(httplib::Response& response, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& failure) {
    const std::string message = detail::Printable(failure.what());
    std::string header = message.substr(0, 1000);
    std::ranges::replace_if(header, [](unsigned char letter) { return letter > '~'; }, '?');
    response.status = StatusFor(failure);
    response.set_header("oozie-error-code", OozieCodeFor(response.status));
    response.set_header("oozie-error-message", header);
    if (response.status == 401)
      response.set_header("WWW-Authenticate", R"(Basic realm="Spillway")");
    response.set_content(message + '\n', Reply().type);
  }
}

}  // namespace

history::Status InspectById(Desk& desk, const std::string& id) {
  const bool is_number =
      !id.empty() && id.size() < 19 && id.find_first_not_of("0123456789") == id.npos;
  if (!is_number || desk.List({.ids = {std::stoll(id)}}).empty()) {
    throw HttpFailure(404, fmt::format("there is no job or workflow \"{}\"", id));
  }
  return desk.Inspect(std::stoll(id));
}

HttpFront::HttpFront(ServerCore& core, int port)
    : server_(std::make_unique<BoundedServer>()), port_(port) {
  // A job's report is its owner's own HTML, so nothing that is served may run or load anything.
  server_->set_default_headers({{"Content-Security-Policy",
                                 "sandbox allow-same-origin; default-src 'none'; style-src "
                                 "'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"},
                                {"X-Content-Type-Options", "nosniff"},
                                {"Referrer-Policy", "no-referrer"},
                                {"Cache-Control", "no-store"}});
  server_->set_exception_handler([](const httplib::Request&, httplib::Response& response,
                                    const std::exception_ptr& thrown) { Fail(response, thrown); });
  server_->set_pre_routing_handler([](const httplib::Request& request, httplib::Response&) {
    CheckHead(request);
    return httplib::Server::HandlerResponse::Unhandled;
  });
  const httplib::Server::Handler answer = [&core](const httplib::Request& request,
                                                  httplib::Response& response) {
    const Reply reply = Route(core, request);
    response.status = reply.status;
    response.set_content(reply.body, reply.type);
    if (reply.refreshes) response.set_header("Refresh", "5");
  };
  server_->Get(".*", answer).Post(".*", answer).Put(".*", answer);

  if (port == 0 ? (port_ = server_->bind_to_any_port(kLoopback)) < 0
                : !server_->bind_to_port(kLoopback, port)) {
    throw Error(ErrorCode::kIo, fmt::format("listening at {}:{}", kLoopback, port), errno);
  }
}

HttpFront::~HttpFront() = default;

std::string HttpFront::url() const { return fmt::format("http://{}:{}", kLoopback, port_); }

void HttpFront::Serve() {
  server_->listen_after_bind();
  const int error = errno;
  server_->bind_to_port(kLoopback, port_);
  throw Error(ErrorCode::kIo, "listening at " + url(), error);
}

}  // namespace spillway::server
