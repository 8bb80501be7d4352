#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>
#include <spillway/keyed_hash.h>

#include "line_shapes.h"
#include "syntax.h"

namespace spillway::records {

// The base of a parser for records that name their own fields. Only lines of a shape that it has
// not met are parsed in full.
class NamedFieldParser : public Parser {
 public:
  explicit NamedFieldParser(WantedFields wanted)
      : wanted_(wanted.begin(), wanted.end()), has_seen_(wanted.size()) {
    for (std::size_t index = 0; index < wanted_.size(); ++index) {
      indexes_.emplace(wanted_[index].name, index);
      longest_name_bytes_ = std::max(longest_name_bytes_, wanted_[index].name.size());
    }
    wants_names_ = indexes_.contains(kFieldNames);
    if (wants_names_) has_seen_[indexes_[kFieldNames]] = true;
  }

  void Parse(Batch& batch) final {
    ClearFields(batch, wanted_);
    for (std::size_t first = 0; first < batch.size(); first += detail::kLineSetSize) {
      for (const std::size_t line : detail::LinesIn(shapes_.Match(batch, first))) {
        ParseAndLearn(batch, first + line);
      }
    }
  }

  bool HasSeen(std::size_t index) const final { return has_seen_[index]; }

 protected:
  // Sets the row's fields, and tells of its names and leaves; or else rejects it and returns false.
  virtual bool ParseLine(Batch& batch, std::size_t row) = 0;

  // The column of a field that the line has, or null if it is not wanted.
  std::string_view* See(std::string_view name, Batch& batch) {
    if (name.size() > longest_name_bytes_) return nullptr;
    const auto found = indexes_.find(name);
    if (found == indexes_.end()) return nullptr;
    has_seen_[found->second] = true;
    return batch[wanted_[found->second].column];
  }

  void AddName(std::string_view name) {
    if (!wants_names_) return;
    parts_.names.append(name).push_back('\0');
    // Each path repeats those of the objects around it.
    if (parts_.names.size() <= kFreeNameBytes + kNameBytesPerByte * line_bytes_) return;
    throw Error(ErrorCode::kLimit,
                fmt::format("the dotted paths of a JSON record take more than {} MiB and {} times "
                            "its size",
                            kFreeNameBytes >> 20, kNameBytesPerByte));
  }

  void AddLeaf(std::string_view text, LeafKind kind, std::string_view* column,
               std::string_view context, std::string_view name) {
    // Each leaf keeps its context, so long ones would take much more memory than the line.
    is_learnable_ &= context.size() + name.size() <= kMaxContextBytes &&
                     parts_.leaves.size() < kMaxLearnedLeaves;
    if (is_learnable_)
      parts_.leaves.push_back({text, kind, column, std::string(context), std::string(name)});
  }

  void AddEdge(Edge edge) {
    if (edge.column == nullptr) return;
    is_learnable_ &= parts_.edges.size() < kMaxLearnedLeaves;
    if (is_learnable_) parts_.edges.push_back(edge);
  }

  // For a line with a wanted value that is not in its text.
  void DoNotLearn() { is_learnable_ = false; }

 private:
  static constexpr std::size_t kMaxContextBytes = 512;
  static constexpr std::size_t kMaxLearnedLeaves = 2048;
  static constexpr std::size_t kFreeNameBytes = 16 << 20;
  static constexpr std::size_t kNameBytesPerByte = 4;

  void ParseAndLearn(Batch& batch, std::size_t row) {
    for (const WantedField& field : wanted_) batch[field.column][row] = {};
    parts_.names.clear();
    parts_.leaves.clear();
    parts_.edges.clear();
    is_learnable_ = true;
    line_bytes_ = batch.line(row).size();
    if (!ParseLine(batch, row)) return;
    std::string_view* const names_column = See(kFieldNames, batch);
    if (names_column != nullptr) names_column[row] = batch.Store(parts_.names);
    if (is_learnable_) shapes_.Learn(batch.line(row), parts_, names_column);
  }

  std::vector<WantedField> wanted_;
  std::unordered_map<std::string_view, std::size_t, KeyedHash> indexes_;
  std::size_t longest_name_bytes_ = 0;
  std::vector<bool> has_seen_;
  bool wants_names_ = false;
  LineShapes shapes_;

  // Of the line that is being parsed in full.
  LineParts parts_;
  std::size_t line_bytes_ = 0;
  bool is_learnable_ = true;
};

template <class FieldParser>
class NamedFieldSyntax final : public Syntax {
 public:
  bool records_name_fields() const override { return true; }

  std::unique_ptr<Parser> MakeParser(WantedFields wanted) const override {
    return std::make_unique<FieldParser>(wanted);
  }
};

}  // namespace spillway::records
