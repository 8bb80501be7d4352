#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace spillway {

enum class ErrorCode : std::uint8_t {
  kUsage,      // The options or the job make no sense.
  kIo,         // The system refused an operation; see system_error().
  kBadInput,   // An input is malformed, or changed while it was read.
  kLimit,      // A stated limit was passed.
  kDamaged,    // Spilled data did not read back as written.
  kUserCode,   // The job's own code threw; see cause().
  kCancelled,  // A stop was requested.
};

// Where in the input something happened. For an in-memory input, `file` is empty and `offset` is
// the element's index.
struct InputPosition {
  std::string file;
  std::uint64_t offset = 0;
};

// How every job fails. what() is one line, and safe to print on a terminal.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, std::string_view message, int errno_value = 0);

  // An exception from the job's own code. `activity` is like "mapping a.log at byte 7".
  Error(std::exception_ptr cause, std::string_view activity,
        std::optional<InputPosition> position = std::nullopt);

  ErrorCode code() const { return code_; }
  std::error_code system_error() const { return {errno_value_, std::generic_category()}; }
  // What the job's code threw, for std::rethrow_exception.
  std::exception_ptr cause() const { return cause_; }
  // The record that the mapper was given when it threw.
  const std::optional<InputPosition>& position() const { return position_; }

 private:
  ErrorCode code_;
  int errno_value_ = 0;
  std::exception_ptr cause_;
  std::optional<InputPosition> position_;
};

}  // namespace spillway
