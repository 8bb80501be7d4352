// HTML and SVG in which text cannot become markup: names must be literals, and all else is escaped.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace spillway::detail::page {

// Text of the program's own, known when it is compiled.
struct Literal {
  consteval Literal(const char* literal) : text(literal) {}
  std::string_view text;
};

// The value is escaped, but a browser still obeys a style or an address: keep users' text out.
class Attribute {
 public:
  Attribute(Literal name, std::string_view value);
  Attribute(Literal name, double value);  // To two decimals.

  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

// A sequence of text and whole elements.
class Markup {
 public:
  Markup() = default;
  // Any bytes. Control characters, those that reorder text, and invalid UTF-8 show as \xNN.
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}

  Markup& operator+=(const Markup& more);
  friend Markup operator+(Markup first, const Markup& second) {
    first += second;
    return first;
  }

  bool empty() const { return html_.empty(); }
  const std::string& html() const { return html_; }

 private:
  friend Markup Element(Literal tag, std::initializer_list<Attribute> attributes,
                        const Markup& content);

  std::string html_;
};

// Element("p", {{"class", "note"}}, "Read " + Element("code", {}, path))
Markup Element(Literal tag, std::initializer_list<Attribute> attributes,
               const Markup& content = {});

}  // namespace spillway::detail::page
