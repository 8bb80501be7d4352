// A self-contained page and the blocks that it is made of.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "markup.h"

namespace spillway::detail::page {

// The whole document, with `title` as its heading. It loads nothing and may run no script.
std::string Page(std::string_view title, const Markup& body);

// Nothing at all if `content` is empty.
Markup Section(std::string_view heading, const Markup& content);
// Sets its elements side by side, if the window is wide enough.
Markup Columns(const Markup& elements);

Markup Paragraph(const Markup& content);
Markup Note(const Markup& content);     // In small print.
Markup Callout(const Markup& content);  // Not to be missed.
Markup Code(std::string_view text);
Markup CodeBlock(std::span<const std::string> lines);
Markup List(std::span<const Markup> items);

struct Headline {
  std::string label;
  std::string figure;
  std::string detail = {};
};

Markup Headlines(std::span<const Headline> headlines);

class Table {
 public:
  struct Column {
    std::string heading;
    bool is_numeric = false;
  };

  // Without any heading, there is no row of headings.
  explicit Table(std::vector<Column> columns);

  // One cell for each column.
  void AddRow(const std::vector<Markup>& cells, bool is_highlighted = false);
  Markup Draw() const;

 private:
  std::vector<Column> columns_;
  Markup rows_;
};

}  // namespace spillway::detail::page
