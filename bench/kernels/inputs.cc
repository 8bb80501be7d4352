#include "inputs.h"

#include <array>

#include <spillway/detail/encoding.h>
#include <spillway/scan.h>

#include "generators.h"

namespace spillway::bench {

Records::Records(std::string_view kind, std::size_t bytes) : buffer_(detail::kPaddingBytes, '\0') {
  const std::string input = Generate(kind, bytes);
  if (kind == "zipf-words") {
    for (const std::string_view word : Words(input)) Add(word);
  } else if (kind.starts_with("pairs-")) {
    std::array<char, sizeof(std::int64_t)> key;
    for (std::size_t at = 0; at < input.size(); at += 2 * key.size()) {
      detail::Encode<detail::kKeyForm>(key.data(), detail::Load<std::int64_t>(&input[at]));
      Add({key.data(), key.size()});
    }
  } else {
    std::size_t begin = 0;
    detail::ForEachEnd(input, '\n', '\n', [&](std::size_t end) {
      if (begin < input.size()) Add(std::string_view(input).substr(begin, end - begin));
      begin = end + 1;
    });
  }
}

std::string_view Records::packed() const {
  return {buffer_.data(), buffer_.size() - detail::kPaddingBytes};
}

std::vector<std::string_view> Records::Batches() const {
  std::vector<std::string_view> batches;
  const char* begin = packed().data();
  detail::ForEachBatch(packed(), [&](std::span<const detail::Record> batch) {
    begin = batches.emplace_back(begin, batch.back().value().end()).end();
  });
  return batches;
}

void Records::Add(std::string_view key) {
  constexpr std::uint64_t kOne = 1;
  const std::size_t offset = packed().size();
  buffer_.append(detail::HeaderBytes(key.size(), sizeof kOne) + key.size() + sizeof kOne, '\0');
  char* const to = detail::WriteHeader(&buffer_[offset], key.size(), sizeof kOne);
  detail::Store(detail::Copy(to, key), kOne);
  detail::Record record;
  detail::ReadRecord(&buffer_[offset], record);
  entries_.push_back(detail::SortEntry::For(record, offset, 0));
}

void AddCounts(const void* /*job*/, std::span<const detail::Fold> folds) {
  for (const detail::Fold& fold : folds) {
    detail::Store(fold.into,
                  detail::Load<std::uint64_t>(fold.into) + detail::Load<std::uint64_t>(fold.from));
  }
}

}  // namespace spillway::bench
