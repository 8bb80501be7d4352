// Seeded benchmark inputs. Only integer arithmetic is used, so a kind and a seed give the same
// bytes with every compiler and on every machine.
//
//   zipf-words    Lines of space-separated words, Zipf (s = 1) over 500,000 distinct words.
//   random-lines  Lines of 99 random printable ASCII characters and a newline.
//   access-log    Apache's combined format, time ascending, clients Zipf over 2 million.
//   nginx-log     The same, followed by $host, $request_time and $upstream_cache_status.
//   json-log      The same requests as JSON lines.
//   json-events   The same in many shapes: nested, in two orders, with optional keys and escapes.
//   logfmt-log    The same as key=value pairs.
//   service-log   Free text; three lines in five hold "finished OPERATION in N ms".
//   syslog        The same messages, after an RFC 3164 time, a host and "program[pid]:".
//   traffic       Tab-separated id, phone, ip, host, up, down, status; 8 million uniform phones.
//   orders        CSV that refers to the ids of the next two.
//   customers     CSV with distinct ids in no order.
//   products      The same. Orders are Zipf over the first 50,000.
//   reviews       CSV with commas, quotes and line breaks inside its quoted fields.
//   escaped-reviews  The same, with doubled quotes in two fields of every row.
//   payments      CSV with a time in milliseconds, and signed amounts of up to four decimal places.
//   survey        CSV of 100 columns: words, numbers and empty cells.
//   keys-SHAPE    A key on each line: tiny, long, any-length, prefixed, equal, distinct, one-hot,
//                 shifting, sorted, reversed, nearly-sorted or numbers.
//   pairs-N       Little-endian int64 (key, value) records, uniform over [0, N) and [0, 1000).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace spillway::bench {

inline constexpr uint64_t kDefaultSeed = 1;

// An endless sequence of records. Use from one thread at a time.
class Generator {
 public:
  virtual ~Generator() = default;

  // Appends the fewest whole records that make up at least `bytes`. The sequence does not depend
  // on how it is divided among calls.
  void Append(size_t bytes, std::string& out);

 private:
  virtual void AppendRecord(std::string& out) = 0;
};

using GeneratorPtr = std::unique_ptr<Generator>;

// The names above, with commas between them.
std::string KindNames();

// Throws std::invalid_argument unless `kind` is one of the names above.
GeneratorPtr MakeGenerator(std::string_view kind, uint64_t seed = kDefaultSeed);

// Returns the first records of `kind`, at least `bytes` of them. Throws as MakeGenerator does.
std::string Generate(std::string_view kind, size_t bytes, uint64_t seed = kDefaultSeed);

}  // namespace spillway::bench
