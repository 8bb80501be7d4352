#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "help_page.h"

namespace spillway::manual {
namespace {

constexpr std::string_view kManEnding = R"(.SH EXIT STATUS
.TP
.B 0
Complete and right.
.TP
.B 1
Failed. Named output is untouched.
.TP
.B 2
Wrong usage.
.TP
.B 3
A result was written, but some records or files were left out.
.SH ENVIRONMENT
.TP
.B SPILLWAY_HOME
Holds the history, the logs and the server's socket and settings.
The default is spillway in the XDG state directory.
.TP
.B TMPDIR
Where jobs spill.
.SH SEE ALSO
The full manual is in share/doc/spillway, beside this page's share/man.
)";

// So that it prints as it would be typed.
std::string Roff(std::string_view text) {
  std::string roff = "\\&";
  for (const char letter : text) {
    if (letter == '\n') {
      roff += "\n\\&";
    } else if (const std::size_t special = std::string_view("\\-'~^").find(letter);
               special != text.npos) {
      roff += std::to_array({"\\e", "\\-", "\\(aq", "\\(ti", "\\(ha"}).at(special);
    } else {
      roff += letter;
    }
  }
  return roff;
}

std::string ManItems(const std::vector<Item>& items) {
  std::string roff;
  for (const Item& item : items) {
    roff += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                        Roff(fmt::to_string(fmt::join(item.names, ", "))), Roff(item.value),
                        Roff(item.help));
  }
  return roff;
}

std::string ManSection(const HelpPage& page, const std::vector<HelpPage>& pages) {
  std::string roff = fmt::format(".SS {}\n\\fB{}\\fR\n.PP\n{}\n", Roff(page.command),
                                 Roff(page.usage), Roff(page.description));
  if (!page.examples.empty()) {
    roff += fmt::format(".PP\n.RS 4\n.EX\n{}\n.EE\n.RE\n",
                        Roff(fmt::to_string(fmt::join(page.examples, "\n"))));
  }
  roff += ManItems(page.commands);
  std::string shared;
  for (const ItemGroup& group : page.groups) {
    std::vector<Item> items = group.items;
    std::erase_if(items, [](const Item& item) { return item.names.back() == "--help"; });
    if (items.empty()) continue;
    const auto first = std::ranges::find_if(
        pages, [&](const HelpPage& other) { return std::ranges::contains(other.groups, group); });
    if (&*first == &page) {
      roff += fmt::format(".PP\n{}:\n.RS 4\n{}.RE\n", Roff(group.heading), ManItems(items));
    } else {
      shared +=
          fmt::format("{}: as for \\fB{}\\fR.\n.br\n", Roff(group.heading), Roff(first->command));
    }
  }
  return shared.empty() ? roff : roff + ".PP\n" + shared.substr(0, shared.rfind(".br"));
}

}  // namespace

std::string ManPage(const std::vector<HelpPage>& pages, std::string_view version) {
  std::string roff = fmt::format(
      ".TH SPILLWAY 1 \"\" \"Spillway {}\"\n.nh\n.ad l\n.SH NAME\nspillway \\- crunch logs and "
      "tables on one big server\n"
      ".SH SYNOPSIS\n{}\n.SH DESCRIPTION\nEvery command also takes \\fB\\-\\-help\\fR, and the "
      "program \\fB\\-\\-version\\fR.\n{}.SH "
      "COMMANDS\n",
      version, Roff(pages.front().usage), ManItems(pages.front().commands));
  for (auto page = pages.begin() + 1; page != pages.end(); ++page) roff += ManSection(*page, pages);
  return roff += kManEnding;
}

}  // namespace spillway::manual
