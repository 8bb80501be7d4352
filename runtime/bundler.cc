#include "bundler.h"

#include <functional>
#include <utility>

#include "trimmed_values.h"

namespace spillway::detail {

Bundler::Bundler(std::size_t value_bytes, std::uint64_t seed, ConsumePacked consume)
    : trims_values_(value_bytes >= sizeof(std::uint64_t)),
      consume_(std::move(consume)),
      dealer_(seed, std::bind_front(&Bundler::PassOn, this)) {}

void Bundler::Add(std::span<Record> records) {
  if (trims_values_) TrimValues(records);
  dealer_.Add(records);
}

void Bundler::PassOn(std::size_t bucket, std::string_view packed) {
  const auto key = static_cast<std::uint16_t>(bucket);
  bundle_.Truncate(0);
  char* const to = bundle_.Reserve(kLongHeaderBytes + sizeof key + packed.size());
  bundle_.SetEnd(Copy(Store(WriteHeader(to, sizeof key, packed.size()), key), packed));
  consume_(bundle_.view());
  if (packed.size() > Dealer::kBatchBytes) bundle_ = ByteBuffer();
}

}  // namespace spillway::detail
