// One JSON object on each line. Fields are dotted paths, and an array's elements count from 0.
#include <simdjson.h>

#include <algorithm>
#include <string>

#include "json_shapes.h"
#include "named_fields.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr int kMaxDepth = 200;
constexpr std::size_t kMaxContextBytes = 512;
constexpr std::size_t kMaxLearnedLeaves = 2048;
static_assert(simdjson::SIMDJSON_PADDING <= detail::kLinePaddingBytes);

class JsonParser final : public NamedFieldParser {
 public:
  using NamedFieldParser::NamedFieldParser;

  void Parse(Batch& batch) override {
    batch_ = &batch;
    const std::size_t first = batch.starts[0];
    text_ = batch.text + first;
    values_.Index({text_, batch.text + batch.ends[batch.size() - 1]});
    ClearFields(batch, wanted());
    for (const std::size_t row : batch.live()) {
      if (shapes_.Match(values_, text_, batch.starts[row] - first, batch.ends[row] - first, batch,
                        row)) {
        continue;
      }
      for (const WantedField& field : wanted()) batch[field.column][row] = {};
      if (!ParseLine(row)) batch.Reject(row, Complaint(batch.line(row)));
    }
  }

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
  bool ParseLine(std::size_t row) {
    const std::string_view line = batch_->line(row);
    row_ = row;
    line_begin_ = static_cast<std::size_t>(line.data() - text_);
    leaves_.clear();
    names_.clear();
    path_.clear();
    context_.clear();
    depth_ = arrays_ = 0;
    is_learnable_ = true;

    ondemand::document document;
    ondemand::object object;
    if (!Open(line, document) || document.get_object().get(object) != simdjson::SUCCESS ||
        !VisitMembers(object) || document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      return false;
    }
    std::string_view* const names = names_column() ? (*batch_)[*names_column()] : nullptr;
    if (names != nullptr) names[row] = batch_->Store(names_);
    if (is_learnable_) shapes_.Learn(line, line_begin_, leaves_, names_, names);
    return true;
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
    return error == simdjson::SUCCESS;
  }

  std::size_t PlaceOf(const char* parsed) const {
    return line_begin_ + static_cast<std::size_t>(parsed - parsed_);
  }

  bool VisitMembers(ondemand::object& object) {
    for (auto member : object) {
      ondemand::field field;
      if (std::move(member).get(field) != simdjson::SUCCESS) return false;
      const std::size_t begin = PlaceOf(field.key().raw());
      bool has_escapes = false;
      const std::size_t end = values_.EndOfString(begin, has_escapes);
      if (end == JsonValues::kMalformed ||
          !Visit(LeafValue({text_ + begin, text_ + end}, true, has_escapes, *batch_),
                 field.value())) {
        return false;
      }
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
    const std::size_t begin = PlaceOf(value.raw_json_token().data());
    const std::size_t parent_context_bytes = context_.size();
    context_.append(std::to_string(name.size())).append(1, ':').append(name);
    if (names_column() && arrays_ == 0 && text_[begin] != '{') names_.append(path_).push_back('\0');
    const std::optional<std::size_t> index = IndexOf(path_);
    std::string_view* const column = index ? (*batch_)[See(*index)] : nullptr;
    const bool is_container = text_[begin] == '{' || text_[begin] == '[';
    if (!(is_container ? VisitContainer(value, begin, column) : VisitLeaf(value, begin, column))) {
      return false;
    }
    --depth_;
    path_.resize(parent_bytes);
    context_.resize(parent_context_bytes);
    return true;
  }

  bool VisitContainer(ondemand::value& value, std::size_t begin, std::string_view* column) {
    ondemand::object object;
    ondemand::array array;
    const char* after = nullptr;
    context_ += text_[begin];
    const bool is_valid = text_[begin] == '{'
                              ? value.get(object) == simdjson::SUCCESS && VisitMembers(object)
                              : value.get(array) == simdjson::SUCCESS && VisitElements(array);
    if (!is_valid || value.current_location().get(after) != simdjson::SUCCESS) return false;
    if (column != nullptr) {
      column[row_] = Trimmed({text_ + begin, text_ + PlaceOf(after)});
      is_learnable_ = false;
    }
    return true;
  }

  bool VisitLeaf(ondemand::value& value, std::size_t begin, std::string_view* column) {
    JsonLeaf leaf{.begin = begin, .is_string = text_[begin] == '"', .column = column};
    bool has_escapes = false;
    if (leaf.is_string) {
      leaf.end = values_.EndOfString(++leaf.begin, has_escapes);
      if (value.get_raw_json_string().error() != simdjson::SUCCESS) return false;
    } else {
      leaf.end = values_.EndOfScalar(begin);
    }
    if (leaf.end == JsonValues::kMalformed ||
        std::string_view("\",}] \t\r\n").find(text_[leaf.end]) == std::string_view::npos ||
        (text_[leaf.end] == '"') != leaf.is_string) {
      return false;
    }
    if (column != nullptr) {
      column[row_] =
          LeafValue({text_ + leaf.begin, text_ + leaf.end}, leaf.is_string, has_escapes, *batch_);
    }
    // A learned line keeps a context for each leaf, so long ones would take much more than the
    // line.
    is_learnable_ &= context_.size() <= kMaxContextBytes && leaves_.size() < kMaxLearnedLeaves;
    if (is_learnable_) leaves_.emplace_back(std::move(leaf)).context = context_;
    return true;
  }

  ondemand::parser parser_;
  JsonValues values_;
  JsonShapes shapes_;
  Batch* batch_ = nullptr;
  const char* text_ = nullptr;

  // Of the line that simdjson is reading.
  std::size_t row_ = 0;
  std::size_t line_begin_ = 0;
  const char* parsed_ = nullptr;  // The line, or its copy in ASCII.
  std::string ascii_;
  std::string path_;
  std::string context_;
  std::string names_;
  std::vector<JsonLeaf> leaves_;
  int depth_ = 0;
  int arrays_ = 0;
  bool is_learnable_ = true;
};

}  // namespace

SyntaxPtr JsonSyntax() { return std::make_shared<NamedFieldSyntax<JsonParser>>(); }

}  // namespace spillway::records
