#include "job_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string_view>
#include <system_error>
#include <type_traits>

#include <spillway/error.h>

namespace spillway::history {
namespace {

using detail::File;

constexpr const char* kControlFile = "control";

static_assert(std::is_trivially_copyable_v<Grant>);

std::string_view BytesOf(const Grant& grant) {
  return {reinterpret_cast<const char*>(&grant), sizeof grant};
}

std::optional<File> OpenUnlessOver(const std::filesystem::path& path, int flags) {
  try {
    return File::Open(path, flags);
  } catch (const Error& error) {
    if (error.system_error() == std::errc::no_such_file_or_directory ||
        error.system_error() == std::errc::no_such_device_or_address) {
      return std::nullopt;
    }
    throw;
  }
}

}  // namespace

File JobFolder::Create(const Grant& grant, uid_t user, bool wants_report) const {
  Remove();
  MakeDirectory(path_, 0711);
  const auto create = [&](const char* name, uid_t owner, mode_t mode) {
    File file = File::Open(path_ / name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (fchown(file.descriptor(), owner, -1) != 0 || fchmod(file.descriptor(), mode) != 0) {
      detail::ThrowSystemError("creating", file.name());
    }
    return file;
  };
  create(detail::kAllowanceFile, geteuid(), 0644).Write(BytesOf(grant));
  create(detail::kNewsFile, user, 0600);
  if (wants_report) create(detail::kReportFile, user, 0600);
  const std::filesystem::path control = path_ / kControlFile;
  if (mkfifo(control.c_str(), 0600) != 0) detail::ThrowSystemError("creating", control.string());
  // For writing too, or it would be at its end whenever nobody is connected.
  return File::Open(control, O_RDWR | O_NONBLOCK);
}

void JobFolder::Remove() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::optional<File> JobFolder::Connect() const {
  return OpenUnlessOver(path_ / kControlFile, O_WRONLY | O_NONBLOCK);
}

void JobFolder::Send(Order order) const {
  const std::optional<File> control = Connect();
  // It fails only if the reader has just ended, or has thousands of orders to read.
  if (control && write(control->descriptor(), &order, 1) < 0) return;
}

void JobFolder::Replace(const Grant& grant) const {
  if (const auto file = OpenUnlessOver(path_ / detail::kAllowanceFile, O_WRONLY)) {
    file->Write(BytesOf(grant), 0);
    Send(Order::kEnforceGrant);
  }
}

std::optional<Grant> JobFolder::ReadGrant() const {
  const std::optional<File> file = OpenUnlessOver(path_ / detail::kAllowanceFile, O_RDONLY);
  if (!file) return std::nullopt;
  Grant grant;
  file->ReadAt({reinterpret_cast<char*>(&grant), sizeof grant}, 0);
  return grant;
}

}  // namespace spillway::history
