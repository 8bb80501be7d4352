#pragma once

#include <string>

#include "server_test.h"

namespace spillway::test {

struct HttpAnswer {
  int status = 0;
  std::string head;
  std::string body;

  nlohmann::json json() const { return nlohmann::json::parse(body); }
};

// Talks to the test's own server, on the port that it was given.
class HttpTest : public ServerTest {
 protected:
  void ServeHttp(const std::string& settings = "") {
    Serve("cores = 4\nhttp-port = 0\n" + settings);
    url_ = JsonOf("spillway queues").at("http_url");
    token_ = Split(Output("spillway token")).at(0);
  }

  HttpAnswer Curl(const std::string& path, const std::string& flags) const {
    const std::string text =
        Try("curl --noproxy '*' -si -H Expect: " + flags + " '" + url_ + path + "'").out;
    const std::size_t gap = text.find("\r\n\r\n");
    if (gap == text.npos) return {};
    return {std::stoi(text.substr(text.find(' '))), text.substr(0, gap), text.substr(gap + 4)};
  }

  HttpAnswer Ask(const std::string& path, const std::string& flags = "") const {
    return Curl(path, "-H 'Authorization: Bearer " + token_ + "' " + flags);
  }

  // Flags that send these as a <configuration>.
  std::string Configuration(
      const std::vector<std::pair<std::string, std::string>>& properties) const {
    std::string xml = "<?xml version=\"1.0\"?><configuration>";
    for (const auto& [name, value] : properties)
      xml += "<property><name>" + name + "</name><value>" + value + "</value></property>";
    return " -H 'Content-Type: application/xml' --data-binary @" +
           files_.Write("request.xml", xml + "</configuration>");
  }

  std::string url_;
  std::string token_;
};

}  // namespace spillway::test
