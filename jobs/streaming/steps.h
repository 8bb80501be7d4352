// The mapper, combiner and reducers that a streaming job is made of.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/spillway.h>

#include "child.h"
#include "shuffle.h"
#include "stage.h"

namespace spillway::jobs::streaming {

// Runs a stage's command for one task, from its first record on. `collect(record, emit)` takes what
// the command writes.
template <class Collect>
class Piped {
 public:
  Piped(const Stage& stage, Collect collect) : stage_(stage), collect_(std::move(collect)) {}
  Piped(const Piped& other) : Piped(other.stage_, other.collect_) {}
  Piped& operator=(const Piped&) = delete;

  void Cleanup(auto&) {
    if (child_) child_->Finish();
  }

 protected:
  template <class Emit>
  void Send(std::string_view key, std::string_view value, Emit& emit) {
    if (!child_) [[unlikely]] {
      child_ =
          std::make_unique<Child>(stage_, emit.context(), [this, &emit](std::string_view lines) {
            // At offset 0, a byte-order mark would be dropped.
            LineFormat().Parse(
                {.bytes = lines, .file = {}, .offset = 1},
                [&](std::string_view line, auto) { collect_(stage_.protocol.Cut(line), emit); });
          });
    }
    child_->Send(key, value);
  }

  const Stage& stage_;
  Collect collect_;

 private:
  std::unique_ptr<Child> child_;
};

template <class Collect>
class Mapper : public Piped<Collect> {
 public:
  Mapper(const Stage& stage, Collect collect) : Piped<Collect>(stage, std::move(collect)) {}

  void operator()(const TextPair& record, auto& emit) {
    const Stage& stage = this->stage_;
    if (!stage.is_identity()) return this->Send(record.first, record.second, emit);
    this->collect_(stage.protocol.writes_keys ? record : stage.protocol.Cut(record.second), emit);
  }
};

// As in Hadoop's old API, all of a group's values get its first key, though a comparator may have
// tied different ones.
template <class Visit>
void ForEachOfGroup(const Shuffle& shuffle, std::string_view key,
                    Values<std::string_view, std::string_view>& values, Visit visit) {
  std::string first_key;
  if (shuffle.has_comparator()) key = first_key = shuffle.Record(key, *values.begin()).first;
  for (const std::string_view value : values) visit(key, shuffle.Record(key, value).second);
}

template <class Collect>
class Reducer : public Piped<Collect> {
 public:
  Reducer(const Stage& stage, const Shuffle& shuffle, Collect collect)
      : Piped<Collect>(stage, std::move(collect)), shuffle_(shuffle) {}

  void operator()(std::string_view group, Values<std::string_view, std::string_view>& values,
                  TextEmitter& emit) {
    ForEachOfGroup(shuffle_, group, values, [&](std::string_view key, std::string_view value) {
      this->Send(key, value, emit);
    });
  }

 private:
  const Shuffle& shuffle_;
};

}  // namespace spillway::jobs::streaming
