// One JSON object on each line. Fields are dotted paths, and an array's elements count from 0.
// simdjson would turn numbers into doubles and refuse text that is not UTF-8, so it is asked only
// about the structure around strings and scalars.
#include <simdjson.h>

#include <algorithm>
#include <new>
#include <optional>
#include <string>

#include "json_text.h"
#include "named_fields.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr int kMaxDepth = 200;
static_assert(simdjson::SIMDJSON_PADDING <= detail::kLinePaddingBytes);

class JsonParser final : public NamedFieldParser {
 public:
  using NamedFieldParser::NamedFieldParser;

 private:
  std::string Complaint(std::string_view line) const {
    if (depth_ > kMaxDepth) return fmt::format("JSON is nested more than {} deep", kMaxDepth);
    line = Trimmed(line);
    if (line.starts_with('[') || line == "{" || line.ends_with("},")) {
      return "not a JSON object on one line; jq -c turns a document into such lines";
    }
    return line.starts_with('{') ? "not valid JSON" : "not a JSON object";
  }

  // simdjson checks only what is visited, so everything is.
  bool ParseLine(Batch& batch, std::size_t row) override {
    batch_ = &batch;
    row_ = row;
    line_ = batch.line(row);
    path_.clear();
    context_.clear();
    depth_ = arrays_ = 0;

    ondemand::document document;
    ondemand::object object;
    const bool is_valid =
        Open(line_, document) && document.get_object().get(object) == simdjson::SUCCESS &&
        VisitMembers(object) && document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    if (!is_valid) batch.Reject(row, Complaint(line_));
    return is_valid;
  }

  bool Open(std::string_view line, ondemand::document& document) {
    const std::size_t padded_bytes = line.size() + simdjson::SIMDJSON_PADDING;
    parsed_ = line.data();
    simdjson::error_code error = parser_.iterate(parsed_, line.size(), padded_bytes).get(document);
    if (error == simdjson::UTF8_ERROR) {
      ascii_.assign(line).resize(padded_bytes);
      std::ranges::replace_if(ascii_, [](char byte) { return (byte & 0x80) != 0; }, '?');
      parsed_ = ascii_.data();
      error = parser_.iterate(parsed_, line.size(), padded_bytes).get(document);
    }
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    return error == simdjson::SUCCESS;
  }

  const char* InLine(const char* parsed) const { return line_.data() + (parsed - parsed_); }

  // The string or scalar at `begin`, unless it is malformed.
  std::optional<std::string_view> TakeLeaf(const char* begin, LeafKind kind) {
    cursors_.places[0] = 0;
    if (detail::TakeLineStep(begin, {{}, kind}, 1, cursors_) == 0) return std::nullopt;
    return std::string_view(begin, cursors_.places[0]);
  }

  // Of the leaf that was taken last.
  std::string_view ValueOf(std::string_view leaf, LeafKind kind) {
    const std::string_view value = LeafValue(leaf, kind);
    return cursors_.with_escapes != 0 ? Unescaped(value, *batch_) : value;
  }

  bool VisitMembers(ondemand::object& object) {
    for (auto member : object) {
      ondemand::field field;
      if (std::move(member).get(field) != simdjson::SUCCESS) return false;
      const auto key = TakeLeaf(InLine(field.key().raw()), LeafKind::kString);
      if (!key || !Visit(ValueOf(*key, LeafKind::kString), field.value())) return false;
    }
    return true;
  }

  bool VisitElements(ondemand::array& array) {
    std::size_t index = 0;
    ++arrays_;
    for (auto element : array) {
      ondemand::value value;
      if (element.get(value) != simdjson::SUCCESS || !Visit(std::to_string(index++), value)) {
        return false;
      }
    }
    --arrays_;
    return true;
  }

  bool Visit(std::string_view name, ondemand::value& value) {
    const std::size_t parent_bytes = path_.size();
    if (depth_ != 0) path_ += '.';
    path_ += name;
    if (++depth_ > kMaxDepth) return false;
    const char* const begin = InLine(value.raw_json_token().data());
    const std::size_t parent_context_bytes = context_.size();
    context_.append(std::to_string(name.size())).append(1, ':').append(name);
    if (arrays_ == 0 && *begin != '{') AddName(path_);
    std::string_view* const column = See(path_, *batch_);
    const bool is_container = *begin == '{' || *begin == '[';
    // What may follow a member of an object does not depend on its name, but an element's index
    // does.
    const bool is_member = parent_context_bytes == 0 || context_[parent_context_bytes - 1] == '{';
    const std::size_t context_bytes = is_member ? parent_context_bytes : context_.size();
    if (!(is_container ? VisitContainer(value, begin, column)
                       : VisitLeaf(value, begin, column, context_bytes))) {
      return false;
    }
    --depth_;
    path_.resize(parent_bytes);
    context_.resize(parent_context_bytes);
    return true;
  }

  bool VisitContainer(ondemand::value& value, const char* begin, std::string_view* column) {
    ondemand::object object;
    ondemand::array array;
    const char* after = nullptr;
    context_ += *begin;
    AddEdge({begin, column, false});
    const bool is_valid = *begin == '{'
                              ? value.get(object) == simdjson::SUCCESS && VisitMembers(object)
                              : value.get(array) == simdjson::SUCCESS && VisitElements(array);
    if (!is_valid || value.current_location().get(after) != simdjson::SUCCESS) return false;
    if (column != nullptr) {
      column[row_] = Trimmed({begin, InLine(after)});
      AddEdge({column[row_].end(), column, true});
    }
    return true;
  }

  bool VisitLeaf(ondemand::value& value, const char* begin, std::string_view* column,
                 std::size_t context_bytes) {
    const bool is_string = *begin == '"';
    const LeafKind kind = is_string ? LeafKind::kString : LeafKind::kScalar;
    const std::optional<std::string_view> leaf = TakeLeaf(begin + (is_string ? 1 : 0), kind);
    if (!leaf) return false;
    const char after = *(leaf->data() + leaf->size());
    if (is_string ? value.get_raw_json_string().error() != simdjson::SUCCESS
                  : !std::string_view(",}] \t\r\n").contains(after)) {
      return false;
    }
    if (column != nullptr) column[row_] = ValueOf(*leaf, kind);
    const std::string_view place = context_;
    AddLeaf(*leaf, kind, column, place.substr(0, context_bytes), place.substr(context_bytes));
    return true;
  }

  ondemand::parser parser_;
  detail::LineCursors cursors_{};

  // Of the line that simdjson is reading.
  Batch* batch_ = nullptr;
  std::size_t row_ = 0;
  std::string_view line_;
  const char* parsed_ = nullptr;  // The line, or its copy in ASCII.
  std::string ascii_;
  std::string path_;
  std::string context_;  // Spells out the containers around the value, and its place in each.
  int depth_ = 0;
  int arrays_ = 0;
};

}  // namespace

SyntaxPtr JsonSyntax() { return std::make_shared<NamedFieldSyntax<JsonParser>>(); }

}  // namespace spillway::records
