#include "request_line.h"

#include <array>
#include <cstddef>

#include "text_tools.h"

namespace spillway::records {
namespace {

// Scanners and TLS clients send all kinds of things that are not requests.
std::string_view Method(std::string_view request) {
  if (request.starts_with("GET ")) return {request.data(), 3};
  const std::string_view method = TakeWhile(request, [](char byte) {
    return (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z') || byte == '-' ||
           byte == '_';
  });
  const bool is_method = request.starts_with(' ') && method != "-";
  return is_method ? method : std::string_view();
}

std::string_view LastWordIfProtocol(std::string_view request) {
  constexpr std::size_t kUsualBytes = 8;
  if (request.size() > kUsualBytes &&
      request.substr(request.size() - kUsualBytes - 1).starts_with(" HTTP/")) {
    return request.substr(request.size() - kUsualBytes);
  }
  const std::string_view word = request.substr(request.rfind(' ') + 1);
  return word.starts_with("HTTP/") ? word : std::string_view();
}

std::string_view Protocol(std::string_view request) {
  return Method(request).empty() ? std::string_view() : LastWordIfProtocol(request);
}

std::string_view Url(std::string_view request) {
  const std::size_t method_bytes = Method(request).size();
  if (method_bytes == 0) return {};
  const std::size_t protocol_bytes = LastWordIfProtocol(request).size();
  request.remove_suffix(protocol_bytes == 0 ? 0 : protocol_bytes + 1);
  return request.substr(std::min(method_bytes + 1, request.size()));
}

std::string_view Path(std::string_view url) { return TakePaddedUntil(url, '?'); }

std::string_view Query(std::string_view url) {
  TakePaddedUntil(url, '?');
  return url;
}

constexpr auto kUrlParts = std::to_array<NamedPart>({{"path", Path}, {"query", Query}});
constexpr auto kRequestParts = std::to_array<NamedPart>({
    {"method", Method},
    {"url", Url},
    {"path", [](std::string_view request) { return Path(Url(request)); }},
    {"query", [](std::string_view request) { return Query(Url(request)); }},
    {"protocol", Protocol},
});

}  // namespace

std::span<const NamedPart> PartsOf(std::string_view field) {
  if (field == "request") return kRequestParts;
  if (field == "url") return kUrlParts;
  return {};
}

}  // namespace spillway::records
