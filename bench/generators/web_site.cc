#include "web_site.h"

#include <utility>

#include "text.h"

namespace spillway::bench {
namespace {

constexpr uint32_t kClientCount = 2'000'000;
constexpr uint32_t kPathCount = 50'000;
constexpr uint32_t kWordCount = 5'000;
constexpr uint32_t kAgentCount = 400;

}  // namespace

WebSite::WebSite(uint64_t seed)
    : random_(seed),
      clients_(kClientCount, random_.Next()),
      path_ranks_(kPathCount, random_.Next()),
      words_(MakeVocabulary(kWordCount, random_)) {
  for (uint32_t i = 0; i < kPathCount; ++i) paths_.push_back(MakePath());
  for (uint32_t i = 0; i < kAgentCount; ++i) agents_.push_back(MakeAgent());
}

const Request& WebSite::NextRequest() {
  clock_.NextRecord(random_);
  const uint32_t client = request_.client = clients_.Next();
  request_.user = client % 32 == 31 ? std::string_view(words_[client % kWordCount]) : "-";
  request_.agent = agents_[client % kAgentCount];
  DrawTarget();
  DrawResponse();
  DrawReferer();
  return request_;
}

void WebSite::DrawTarget() {
  constexpr std::string_view kOtherMethods[] = {"POST", "POST", "POST", "HEAD", "PUT"};
  request_.method = random_.Below(8) == 0 ? random_.Pick(kOtherMethods) : "GET";
  request_.path = paths_[path_ranks_.Next()];
  request_.query.clear();
  if (random_.Below(5) == 0) {
    AppendAll(request_.query, "?q=", words_[random_.Below(kWordCount)]);
    AppendAll(request_.query, "&page=", 1 + random_.Below(40));
  }
  request_.protocol = random_.Below(3) == 0 ? "HTTP/2.0" : "HTTP/1.1";
}

void WebSite::DrawResponse() {
  constexpr uint64_t kOtherStatuses[] = {304, 304, 304, 304, 304, 304, 404, 404, 404, 404,
                                         301, 302, 302, 206, 400, 401, 403, 500, 502, 503};
  request_.status = random_.Below(5) == 0 ? random_.Pick(kOtherStatuses) : 200;
  request_.bytes.reset();
  if (request_.status == 304) return;
  const uint64_t scale_bytes = uint64_t{128} << random_.Below(request_.status < 300 ? 12 : 3);
  request_.bytes = scale_bytes + random_.Below(scale_bytes);
}

void WebSite::DrawReferer() {
  constexpr std::string_view kOutsideReferers[] = {"-", "-", "-", "https://search.example.org/",
                                                   "https://news.example.net/item?id=20417"};
  request_.referer.clear();
  if (random_.Below(2) == 0) {
    AppendAll(request_.referer, random_.Pick(kOutsideReferers));
  } else {
    AppendAll(request_.referer, "https://www.example.com", paths_[path_ranks_.Next()]);
  }
}

std::string WebSite::MakePath() {
  constexpr std::string_view kSections[] = {"", "/blog", "/products", "/api/v2", "/static/img"};
  constexpr std::string_view kEndings[] = {"", "", "/", ".html", ".jpg", ".png", ".js", ".css"};
  std::string path(random_.Pick(kSections));
  for (uint64_t depth = 1 + random_.Below(3); depth > 0; --depth) {
    path += '/';
    path += random_.Pick(words_);
  }
  if (random_.Below(4) == 0) {
    path += '/';
    AppendAll(path, random_.Below(100'000));
  }
  path += random_.Pick(kEndings);
  return path;
}

std::string WebSite::MakeAgent() {
  // The text before and after a version number.
  constexpr std::pair<std::string_view, std::string_view> kAgents[] = {
      {"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/",
       ".0.0.0 Safari/537.36"},
      {"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/",
       ".0.0.0 Mobile Safari/537.36"},
      {"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
       "Version/",
       ".1 Safari/605.1.15"},
      {"Mozilla/5.0 (X11; Linux x86_64; rv:109.0) Gecko/20100101 Firefox/", ".0"},
      {"Mozilla/5.0 (compatible; ExampleBot/2.", "; +https://bot.example.org/about)"},
      {"curl/7.", ".1"}};
  const auto [before, after] = random_.Pick(kAgents);
  std::string agent(before);
  AppendAll(agent, 60 + random_.Below(80));
  agent += after;
  return agent;
}

}  // namespace spillway::bench
