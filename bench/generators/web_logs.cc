#include "kinds.h"
#include "random.h"
#include "text.h"
#include "web_site.h"

namespace spillway::bench {
namespace {

// Apache's combined format without the line's end. `no_bytes` stands for a missing body.
void AppendCombined(WebSite& site, std::string_view no_bytes, std::string& out) {
  const Request& request = site.NextRequest();
  AppendAll(out, Address{request.client}, " - ", request.user, " [", site.clock().apache_text(),
            "] \"", request.method, " ", request.path, request.query, " ", request.protocol, "\" ",
            request.status, " ");
  request.bytes ? AppendAll(out, *request.bytes) : AppendAll(out, no_bytes);
  AppendAll(out, " \"", request.referer, "\" \"", request.agent, "\"");
}

class AccessLog final : public Generator {
 public:
  explicit AccessLog(uint64_t seed) : site_(seed) {}

 private:
  void AppendRecord(std::string& out) override {
    AppendCombined(site_, "-", out);
    out += '\n';
  }

  WebSite site_;
};

class NginxLog final : public Generator {
 public:
  explicit NginxLog(uint64_t seed)
      : random_(seed), site_(random_.Next()), hosts_(300, random_.Next()) {}

 private:
  void AppendRecord(std::string& out) override {
    constexpr std::string_view kCacheStatuses[] = {"HIT", "HIT", "MISS", "EXPIRED", "-"};
    AppendCombined(site_, "0", out);
    const uint64_t scale_milliseconds = uint64_t{4} << random_.Below(11);
    const uint64_t milliseconds = random_.Below(scale_milliseconds);
    AppendAll(out, " shop", hosts_.Next(), ".example.com ", milliseconds / 1000, ".",
              Padded{milliseconds % 1000, 3});
    AppendAll(out, " ", random_.Pick(kCacheStatuses), "\n");
  }

  Random random_;
  WebSite site_;
  Zipf hosts_;
};

class JsonLog final : public Generator {
 public:
  explicit JsonLog(uint64_t seed) : site_(seed) {}

 private:
  void AppendRecord(std::string& out) override {
    const Request& request = site_.NextRequest();
    AppendAll(out, R"({"time":")", site_.clock().iso_text(), R"(","ip":")", Address{request.client},
              R"(","method":")", request.method, R"(","path":")", request.path, R"(","status":)",
              request.status, R"(,"bytes":)", request.bytes.value_or(0), R"(,"referer":")",
              request.referer, R"(","agent":")", request.agent, "\"}\n");
  }

  WebSite site_;
};

}  // namespace

GeneratorPtr MakeAccessLog(uint64_t seed) { return std::make_unique<AccessLog>(seed); }

GeneratorPtr MakeNginxLog(uint64_t seed) { return std::make_unique<NginxLog>(seed); }

GeneratorPtr MakeJsonLog(uint64_t seed) { return std::make_unique<JsonLog>(seed); }

}  // namespace spillway::bench
