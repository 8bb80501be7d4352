// Part of the build: writes the man page and the shells' completions for a spillway program.
//
//   spillway_write_manual PROGRAM SHARE_DIRECTORY
#include <fcntl.h>

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <spillway/error.h>

#include "file.h"
#include "help_page.h"
#include "printable.h"
#include "program/exit_code.h"

namespace spillway::manual {
namespace {

// `words` is empty, or else begins with a blank.
void AddPages(const std::string& program, const std::string& words, std::vector<HelpPage>& pages) {
  const std::string command = detail::ShellWord(program) + words + " --help";
  std::FILE* const output =
      popen(command.c_str(), "r");  // NOLINT(cert-env33-c): all of it is our own.
  std::string help(1 << 20, '\0');
  if (output != nullptr) help.resize(std::fread(help.data(), 1, help.size(), output));
  if (output == nullptr || pclose(output) != 0) throw Error(ErrorCode::kIo, command + " failed");
  const std::vector<Item> commands = pages.emplace_back("spillway" + words, help).commands;
  for (const Item& item : commands) AddPages(program, words + ' ' + item.names.front(), pages);
}

void WriteManual(const std::string& program, const std::filesystem::path& share) {
  std::vector<HelpPage> pages;
  AddPages(program, "", pages);
  const auto write = [&](const char* name, const std::string& text) {
    std::filesystem::create_directories((share / name).parent_path());
    detail::File file = detail::File::Open(share / name, O_WRONLY | O_CREAT | O_TRUNC);
    file.Write(text);
    file.Close();
  };
  write("bash-completion/completions/spillway", BashCompletion(pages));
  write("zsh/site-functions/_spillway", ZshCompletion(pages));
  write("fish/vendor_completions.d/spillway.fish", FishCompletion(pages));
  write("man/man1/spillway.1", ManPage(pages, SPILLWAY_VERSION));
}

}  // namespace
}  // namespace spillway::manual

int main(int argc, char** argv) {
  return spillway::detail::ExitCodeOf("spillway_write_manual", [&] {
    if (argc != 3)
      throw spillway::Error(spillway::ErrorCode::kUsage, "give a program and a directory");
    spillway::manual::WriteManual(argv[1], argv[2]);
    return 0;
  });
}
