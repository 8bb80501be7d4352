// The man page and the completions that the build writes.
#include <filesystem>
#include <string>

#include "program_test.h"

namespace spillway::test {
namespace {

class ManualTest : public ProgramTest {
 protected:
  // What bash offers for the last of these words.
  std::string Offers(const std::string& words) const {
    return Output("source '" + share_ +
                  "/bash-completion/completions/spillway'; COMP_WORDS=(spillway " + words +
                  "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _spillway; echo -n ${COMPREPLY[*]}");
  }

  const std::string share_ = std::filesystem::path(SPILLWAY_PROGRAM).replace_filename("share");
};

TEST_F(ManualTest, BashCompletesCommandsFlagsAndChoices) {
  EXPECT_EQ(Offers("wordc"), "wordcount");
  EXPECT_THAT(Offers("''"), ::testing::StartsWith("agg filter"));
  EXPECT_EQ(Offers("example tera"), "teragen terasort teravalidate");
  EXPECT_EQ(Offers("agg --by sort --per"), "--percentile --per");
  EXPECT_EQ(Offers("streaming -numR"), "-numReduceTasks");
  EXPECT_EQ(Offers("filter -O ''"), "table tsv csv jsonl");
  EXPECT_EQ(Offers("tune --repeats 3 -- sort --uni"), "--unique");
  EXPECT_EQ(Offers("sort ''"), "");
}

TEST_F(ManualTest, TheManPageAndEveryCompletionHaveEachFlagThatHelpLists) {
  const auto flags =
      Split(Output("for command in agg join sort streaming tune 'example teragen'; do spillway "
                   "$command --help; done | "
                   "grep -oP '^  (-\\w, )?--?\\K\\w[\\w-]+' | sort -u"));
  EXPECT_GT(flags.size(), 80);
  for (const char* name :
       {"man/man1/spillway.1", "bash-completion/completions/spillway",
        "zsh/site-functions/_spillway", "fish/vendor_completions.d/spillway.fish"}) {
    std::string text = ReadFile(share_ + '/' + name);
    std::erase(text, '\\');
    for (const std::string& flag : flags) {
      EXPECT_TRUE(text.contains('-' + flag) || text.contains(' ' + flag + " -"))
          << flag << " in " << name;
    }
  }
}

}  // namespace
}  // namespace spillway::test
