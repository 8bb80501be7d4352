#include <cerrno>
#include <new>
#include <string>
#include <utility>

#include <spillway/error.h>

#include "printable.h"

namespace spillway {
namespace {

std::string Reason(int errno_value) {
  return errno_value == 0 ? "" : ": " + std::generic_category().message(errno_value);
}

std::string Reason(const std::exception_ptr& cause) {
  try {
    std::rethrow_exception(cause);
  } catch (const std::bad_alloc&) {
    return Reason(ENOMEM);
  } catch (const std::exception& exception) {
    return std::string(": ") + exception.what();
  } catch (...) {
    return ": an exception of unknown type";
  }
}

}  // namespace

Error::Error(ErrorCode code, std::string_view message, int errno_value)
    : std::runtime_error(detail::Printable(std::string(message) + Reason(errno_value))),
      code_(code),
      errno_value_(errno_value) {}

Error::Error(std::exception_ptr cause, std::string_view activity,
             std::optional<InputPosition> position)
    : std::runtime_error(detail::Printable(std::string(activity) + Reason(cause))),
      code_(ErrorCode::kUserCode),
      cause_(std::move(cause)),
      position_(std::move(position)) {}

}  // namespace spillway
