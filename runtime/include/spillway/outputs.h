// Where a job can write. A sink alone (sink.h) takes text; the rest is here.
#pragma once

#include <utility>
#include <vector>

#include <spillway/sink.h>

namespace spillway {

template <class Format>
struct FormattedOutput {
  SinkPtr sink;
  Format format;
  // As under Hadoop's LazyOutputFormat, a part without records gets no header and no file.
  bool omits_empty_parts = false;
};

// `format(key, value, ByteBuffer&)` appends one record's bytes. All threads call it, as const.
// A format with `std::string header() const` has that written at the start of each part file, or
// of a single output, even if no record follows. One with `Pack(std::string_view, ByteBuffer&)
// const` has its records passed through that, some hundred KiB at a time, as to compress them.
template <class Format>
FormattedOutput<Format> Formatted(SinkPtr sink, Format format) {
  return {std::move(sink), std::move(format)};
}

template <class F>
struct CallbackOutput {
  F callback;
};

// `callback(key, value)` sees the records in order, one at a time. Views last for one call.
template <class F>
CallbackOutput<F> Callback(F callback) {
  return {std::move(callback)};
}

template <class K, class V>
struct VectorOutput {
  std::vector<std::pair<K, V>>* records;
};

// Appends to `records`, whose types are the job's with std::string for std::string_view. If the
// job fails, the vector is left as it was.
template <class K, class V>
VectorOutput<K, V> Into(std::vector<std::pair<K, V>>& records) {
  return {&records};
}

}  // namespace spillway
