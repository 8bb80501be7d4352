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

// Two writers, one of which sorts its keys, puts spaces between them and escapes slashes.
class JsonEvents final : public Generator {
 public:
  explicit JsonEvents(uint64_t seed) : random_(seed), site_(random_.Next()) {}

 private:
  void AppendRecord(std::string& out) override {
    constexpr std::string_view kTags[] = {"[]", R"(["edge"])", R"(["edge","eu",7])", "null"};
    const Request& request = site_.NextRequest();
    const uint64_t bytes = request.bytes.value_or(0);
    if (random_.Below(3) == 0) {
      AppendAll(out, R"({"cached":false, "request":{"agent":")", request.agent, R"(", "path":")");
      for (const char byte : request.path) byte == '/' ? out += "\\/" : out += byte;
      AppendAll(out, R"("}, "response":{"bytes":)", bytes, R"(, "status":)", request.status,
                R"(}, "time":")", site_.clock().iso_text(), "\"");
    } else {
      AppendAll(out, R"({"time":")", site_.clock().iso_text(), R"(","request":{"ip":")",
                Address{request.client}, R"(","path":")", request.path, "\"");
      if (request.referer != "-") AppendAll(out, R"(,"referer":")", request.referer, "\"");
      AppendAll(out, R"(},"response":{"status":)", request.status, R"(,"bytes":)", bytes,
                R"(,"seconds":0.)", Padded{random_.Below(1'000'000), 6}, "}");
      AppendAll(out, R"(,"tags":)", random_.Pick(kTags));
    }
    if (request.status >= 400) out += R"(,"error":"said \"no\"\n\tat caf\u00e9.java:17")";
    out += "}\n";
  }

  Random random_;
  WebSite site_;
};

class LogfmtLog final : public Generator {
 public:
  explicit LogfmtLog(uint64_t seed) : site_(seed) {}

 private:
  void AppendRecord(std::string& out) override {
    const Request& request = site_.NextRequest();
    AppendAll(out, "time=", site_.clock().iso_text(), " ip=", Address{request.client},
              " method=", request.method, " path=", request.path, " status=", request.status,
              " bytes=", request.bytes.value_or(0), " agent=\"", request.agent, "\"\n");
  }

  WebSite site_;
};

}  // namespace

GeneratorPtr MakeAccessLog(uint64_t seed) { return std::make_unique<AccessLog>(seed); }

GeneratorPtr MakeNginxLog(uint64_t seed) { return std::make_unique<NginxLog>(seed); }

GeneratorPtr MakeJsonLog(uint64_t seed) { return std::make_unique<JsonLog>(seed); }

GeneratorPtr MakeJsonEvents(uint64_t seed) { return std::make_unique<JsonEvents>(seed); }

GeneratorPtr MakeLogfmtLog(uint64_t seed) { return std::make_unique<LogfmtLog>(seed); }

}  // namespace spillway::bench
