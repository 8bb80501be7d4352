// What a job can read: files in some format, any in-memory range, or several of these.
//
// A format is a class with
//   using Record = ...;                                  what the mapper is given
//   FramingPtr framing() const;                          where records begin and end
//   void Parse(const Block& block, auto&& map) const;    calls map(record, offset in the file)
//   void Finish() const;                                 optional; called when all is mapped
// A Record that is a batch says with `input_records()` how many it counts as.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <spillway/files.h>
#include <spillway/framing.h>
#include <spillway/scan.h>

namespace spillway {

// Hadoop's lines: they end with LF, CRLF or CR, and a UTF-8 byte-order mark is dropped.
struct LineFormat {
  using Record = std::string_view;

  std::size_t lines_per_split = 0;

  FramingPtr framing() const { return LineFraming(lines_per_split); }

  template <class MapRecord>
  [[gnu::always_inline]] void Parse(const Block& block, MapRecord&& map) const {
    constexpr std::string_view kMark = "\xEF\xBB\xBF";
    const std::string_view text = block.bytes;
    std::size_t begin = block.offset == 0 && text.starts_with(kMark) ? kMark.size() : 0;
    std::uint64_t offset = block.offset;
    detail::ForEachEnd(text, '\n', '\r', [&](std::size_t end) {
      // The LF of a CRLF, or nothing after the last ending.
      if (end < begin || begin == text.size()) return;
      map(Record(text.data() + begin, end - begin), offset);
      const bool is_crlf = end + 1 < text.size() && text[end] == '\r' && text[end + 1] == '\n';
      begin = end + (is_crlf ? 2 : 1);
      offset = block.offset + begin;
    });
  }
};

// Records that end with `delimiter`, or with the file. No byte is dropped or changed.
struct DelimitedFormat {
  using Record = std::string_view;

  std::string delimiter;

  FramingPtr framing() const { return DelimitedFraming(delimiter); }

  template <class MapRecord>
  [[gnu::always_inline]] void Parse(const Block& block, MapRecord&& map) const {
    const std::string_view text = block.bytes;
    const std::string_view mark = delimiter;
    std::size_t begin = 0;
    detail::ForEachEnd(text, mark[0], mark[0], [&](std::size_t end) {
      if (end < begin || begin == text.size()) return;
      if (mark.size() > 1 && end < text.size() && !text.substr(end).starts_with(mark)) return;
      map(Record(text.data() + begin, end - begin), block.offset + begin);
      begin = end + mark.size();
    });
  }
};

// Lines cut at their first `separator`. A line without one is a key with an empty value.
struct KeyValueFormat {
  using Record = std::pair<std::string_view, std::string_view>;

  char separator = '\t';

  static FramingPtr framing() { return LineFraming(); }

  template <class MapRecord>
  void Parse(const Block& block, MapRecord&& map) const {
    LineFormat().Parse(block, [&](std::string_view line, std::uint64_t offset) {
      const std::size_t cut = std::min(line.find(separator), line.size());
      map(Record(line.substr(0, cut), line.substr(std::min(cut + 1, line.size()))), offset);
    });
  }
};

// A partial last record is an error.
struct FixedLengthFormat {
  using Record = std::string_view;

  std::size_t record_bytes = 0;

  FramingPtr framing() const { return FixedLengthFraming(record_bytes); }

  template <class MapRecord>
  void Parse(const Block& block, MapRecord&& map) const {
    for (std::size_t at = 0; at < block.bytes.size(); at += record_bytes) {
      map(Record(block.bytes.data() + at, record_bytes), block.offset + at);
    }
  }
};

template <class Format>
struct FileInput {
  Files files;
  Format format;
};

template <class Format = LineFormat>
FileInput<Format> Read(const Files& files, Format format = {}) {
  return {files, std::move(format)};
}

// An input with a mapper of its own, in place of the job's. Like Inputs, it refers to an argument
// that is a variable and keeps one that is a temporary.
template <class Input, class Mapper>
struct MappedInput {
  Input input;
  Mapper mapper;
};

template <class Input, class Mapper>
MappedInput<Input, Mapper> WithMapper(Input&& input, Mapper mapper) {
  return {std::forward<Input>(input), std::move(mapper)};
}

template <class... Each>
struct SeveralInputs {
  std::tuple<Each...> inputs;
};

// Input order is the order of the arguments.
template <class... Each>
SeveralInputs<Each...> Inputs(Each&&... inputs) {
  return {{std::forward<Each>(inputs)...}};
}

}  // namespace spillway
