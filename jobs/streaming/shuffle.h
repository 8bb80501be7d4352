#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <spillway/spillway.h>

#include "hadoop_flags.h"
#include "job_conf.h"
#include "key_field_specs.h"
#include "stage.h"

namespace spillway::jobs::streaming {

using TextEmitter = Emitter<std::string_view, std::string_view>;

// How a job's records are partitioned and ordered. Under the key-field comparator, the engine's key
// is a sort key, and the record's own travels in front of its value.
class Shuffle {
 public:
  // Throws Error(kUsage) for a class or option that is not known.
  Shuffle(const HadoopFlags& flags, const JobConf& conf);

  bool has_comparator() const { return comparator_.has_value(); }

  void Emit(TextPair record, TextEmitter& emit) const {
    comparator_ ? EmitWithSortKey(record, emit) : emit(record.first, record.second);
  }
  // The record that the engine has as this key and value.
  TextPair Record(std::string_view key, std::string_view value) const {
    return comparator_ ? Unpacked(value) : TextPair(key, value);
  }

  int Partition(std::string_view key, int count) const;

 private:
  void EmitWithSortKey(TextPair record, TextEmitter& emit) const;
  static TextPair Unpacked(std::string_view value);

  std::optional<KeyFieldSpecs> comparator_;
  std::optional<KeyFieldSpecs> partitioner_;
};

}  // namespace spillway::jobs::streaming
