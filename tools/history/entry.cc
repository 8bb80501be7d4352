#include "entry.h"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include <fmt/format.h>
#include <spillway/error.h>

#include "file.h"

namespace spillway::history {

Instant Now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void ThrowNoSuchEntry(std::string_view id_or_name) {
  throw Error(ErrorCode::kBadInput,
              fmt::format("there is no job or workflow {} that you may see", id_or_name));
}

std::string RandomToken() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) detail::ThrowSystemError("making", "a token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Surroundings Surroundings::OfThisProcess() {
  // Only setting the mask tells what it was.
  Surroundings surroundings{.umask = ::umask(077)};
  ::umask(surroundings.umask);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    surroundings.environment.emplace_back(*entry);
  }
  return surroundings;
}

}  // namespace spillway::history
