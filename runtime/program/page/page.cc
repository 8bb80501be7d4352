#include "page.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include <fmt/core.h>

namespace spillway::detail::page {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; print-color-adjust: exact; -webkit-print-color-adjust: exact;
  --paper: #fff; --ink: #1c2127; --muted: #5c6670; --rule: #dde1e6; --faint: #f0f2f5;
  --accent: #0072b2; --tint: #e8f3fa }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #14171a; --ink: #e4e7ea; --muted: #9ba5af; --rule: #343a41; --faint: #22272c;
    --accent: #56b4e9; --tint: #172b38 } }
* { box-sizing: border-box }
body { max-width: 1080px; margin: 0 auto; padding: 24px clamp(12px, 3vw, 32px) 48px;
  font: 15px/1.5 system-ui, sans-serif; background: var(--paper); color: var(--ink);
  overflow-wrap: anywhere }
h1 { font-size: 24px; margin: 0 0 8px }
h2 { font-size: 17px; margin: 26px 0 8px; break-after: avoid }
h3 { font-size: 15px; margin: 16px 0 4px; break-after: avoid }
p, ul { margin: 8px 0 }
ul { padding-left: 20px }
li { margin: 4px 0 }
code, pre { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; unicode-bidi: isolate }
li code { display: inline-block }
pre { margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: var(--faint) }
.note { font-size: 13px; color: var(--muted) }
.callout { padding: 8px 12px; border-left: 4px solid var(--accent); background: var(--tint) }
.columns { display: grid; gap: 0 40px; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)) }
.headlines { display: grid; gap: 10px; margin: 16px 0;
  grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)) }
.headlines div { padding: 8px 12px; border: 1px solid var(--rule); border-radius: 6px;
  font-size: 13px; color: var(--muted) }
.headlines b { display: block; font-size: 22px; line-height: 1.3; color: var(--ink) }
.table { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--rule); text-align: left }
th { color: var(--muted); font-weight: 600; overflow-wrap: normal }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.highlighted { background: var(--tint); font-weight: 600 }
figure { margin: 8px 0; break-inside: avoid }
.plot { padding: 14px 20px 24px 68px }
svg { display: block; overflow: visible; font-size: 12px }
text { dominant-baseline: central; pointer-events: none }
rect, .stripes, .axes line { shape-rendering: crispEdges }
rect:has(title):hover, circle:has(title):hover { opacity: .7 }
.axes line { stroke: var(--rule) }
.axes text { fill: var(--muted) }
.line { fill: none; stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke }
.dashed { stroke-width: 1; stroke-dasharray: 5 4 }
.area { opacity: .15 }
.x-title, .y-title { font-size: 13px; color: var(--muted) }
.x-title { padding-left: 48px; text-align: center }
.legend { display: flex; flex-wrap: wrap; gap: 0 18px; margin: 0; padding-left: 68px;
  list-style: none; font-size: 13px }
.swatch { display: inline-block; width: 11px; height: 11px; margin: 0 6px -1px 0;
  border-radius: 2px; box-shadow: inset 0 0 0 1px #8884 }
</style>
)";

}  // namespace

std::string Page(std::string_view title, const Markup& body) {
  return fmt::format("{}{}</head>\n{}</html>\n", kHead, Element("title", {}, title).html(),
                     Element("body", {}, Element("h1", {}, title) + body).html());
}

Markup Section(std::string_view heading, const Markup& content) {
  return content.empty() ? content : Element("section", {}, Element("h2", {}, heading) + content);
}

Markup Columns(const Markup& elements) { return Element("div", {{"class", "columns"}}, elements); }
Markup Paragraph(const Markup& content) { return Element("p", {}, content); }
Markup Note(const Markup& content) { return Element("p", {{"class", "note"}}, content); }
Markup Callout(const Markup& content) { return Element("p", {{"class", "callout"}}, content); }
Markup Code(std::string_view text) { return Element("code", {}, text); }

Markup CodeBlock(std::span<const std::string> lines) {
  Markup block;
  for (const std::string& line : lines) block += Element("div", {}, line);
  return Element("pre", {}, block);
}

Markup List(std::span<const Markup> items) {
  Markup list;
  for (const Markup& item : items) list += Element("li", {}, item);
  return Element("ul", {}, list);
}

Markup Headlines(std::span<const Headline> headlines) {
  Markup cards;
  for (const auto& [label, figure, detail] : headlines) {
    cards += Element("div", {}, label + Element("b", {}, figure) + detail);
  }
  return Element("div", {{"class", "headlines"}}, cards);
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  if (std::ranges::all_of(columns_, &std::string::empty, &Column::heading)) return;
  Markup headings;
  for (const auto& [heading, is_numeric] : columns_) {
    headings += Element("th", {{"class", is_numeric ? "number" : "text"}}, heading);
  }
  rows_ = Element("tr", {}, headings);
}

void Table::AddRow(const std::vector<Markup>& cells, bool is_highlighted) {
  Markup row;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    row +=
        Element("td", {{"class", columns_.at(index).is_numeric ? "number" : "text"}}, cells[index]);
  }
  rows_ += is_highlighted ? Element("tr", {{"class", "highlighted"}}, row) : Element("tr", {}, row);
}

Markup Table::Draw() const {
  return Element("div", {{"class", "table"}}, Element("table", {}, rows_));
}

}  // namespace spillway::detail::page
