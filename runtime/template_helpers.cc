// The parts of the public templates that need compiling only once.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

#include <fmt/core.h>
#include <spillway/detail/engine.h>
#include <spillway/error.h>
#include <spillway/text.h>

#include "hash.h"
#include "pages.h"

namespace spillway::detail {
namespace {

// The shortest digits that read back exactly, laid out as Java does: 100.0, 0.001, 1.0E7.
template <class Float>
void AppendLikeJava(ByteBuffer& out, Float number) {
  if (std::isnan(number)) return out.Append("NaN");
  if (std::isinf(number)) return out.Append(number < 0 ? "-Infinity" : "Infinity");
  const Float size = std::abs(number);
  const bool is_plain = size == 0 || (size >= Float(1e-3) && size < Float(1e7));
  std::array<char, 40> buffer;
  const auto written =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific);
  const std::string_view text(buffer.data(), written.ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  out.Append(digits);
  if (!digits.contains('.')) out.Append(".0");
  if (is_plain) return;
  out.Append(size < 1 ? "E-" : "E");
  out.Append(text.substr(text.find_first_not_of("e+-0", digits.size())));
}

}  // namespace

void AppendFloat(ByteBuffer& out, float number) { AppendLikeJava(out, number); }
void AppendFloat(ByteBuffer& out, double number) { AppendLikeJava(out, number); }

void PackRecords(std::span<const Record> records, ByteBuffer& out) {
  char* to = out.Reserve(PayloadBytes(records) + records.size() * kLongHeaderBytes);
  for (const Record& record : records) to = WriteRecord(to, record);
  out.SetEnd(to);
}

std::uint64_t PartitionHash(std::string_view key) { return Hash(key); }

void ThrowIllegalPartition(std::string_view key, std::int64_t partition, std::uint32_t count) {
  constexpr std::size_t kMaxShownBytes = 200;
  throw Error(ErrorCode::kUsage,
              fmt::format("illegal partition {} for key \"{}\": the job has {} reducers", partition,
                          key.substr(0, kMaxShownBytes), count));
}

void ThrowWrongValueSize(std::size_t bytes, std::size_t required_bytes) {
  throw Error(ErrorCode::kUsage,
              fmt::format("CombineBytes takes values of {} bytes, not {}", required_bytes, bytes));
}

void PrepareToFill(void* memory, std::size_t bytes) { AdviseHugePages(memory, bytes); }

}  // namespace spillway::detail
