// Loads pages in headless Chromium. A sanitized build leaves out each suite whose name ends with
// BrowserTest.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "program_test.h"

namespace spillway::test {

// Text that makes elements and runs a script if a page lets it out of any context. It has no blank
// or slash, so that it can be a word or a file's name.
inline const std::string kHostileText = R"("'><img><script>document.title='ran'<!--&amp;)";
// How it reads in what Load returns, if it stayed text.
inline const std::string kHostileTextInDom =
    R"("'&gt;&lt;img&gt;&lt;script&gt;document.title='ran'&lt;!--&amp;amp;)";

template <class Fixture>
class WithBrowser : public Fixture {
 protected:
  // The document that Chromium makes of a file in `files_`, written out again as HTML.
  std::string Load(const std::string& name) const {
    return LoadAddress("file://" + this->files_ / name);
  }

  std::string LoadAddress(const std::string& address) const {
    const ScratchDirectory home;
    // Its sandbox does not start in most containers. No host's name resolves.
    const Outcome outcome =
        this->Try("HOME=" + home.path() +
                  " chromium --headless --no-sandbox --disable-gpu --disable-background-networking"
                  " --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "
                  "--dump-dom " +
                  address);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.out, ::testing::HasSubstr("</html>")) << outcome.err;
    return outcome.out;
  }

  // The names of a document's elements, with "!--" for a comment.
  static std::set<std::string> Tags(std::string_view dom) {
    std::set<std::string> tags;
    for (std::size_t at = dom.find('<'); at != dom.npos; at = dom.find('<', at)) {
      const std::string_view tag = dom.substr(at + 1, dom.find_first_of(" >", at) - at - 1);
      if (!tag.starts_with('/')) tags.emplace(tag.starts_with("!--") ? "!--" : tag);
      // An attribute's value may hold any bracket.
      for (bool is_quoted = false; at < dom.size() && (is_quoted || dom[at] != '>'); ++at) {
        is_quoted ^= dom[at] == '"';
      }
    }
    return tags;
  }

  // The page must show kHostileText, and have none of what that would make.
  static void ExpectHostileTextStayedText(const std::string& dom) {
    EXPECT_THAT(dom, ::testing::HasSubstr(kHostileTextInDom));
    EXPECT_THAT(dom, ::testing::Not(::testing::HasSubstr("<title>ran</title>")));
    EXPECT_THAT(Tags(dom),
                ::testing::Each(::testing::Not(::testing::AnyOf("img", "script", "!--"))));
  }
};

using BrowserTest = WithBrowser<ProgramTest>;

}  // namespace spillway::test
