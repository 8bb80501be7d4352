#include "unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>

#include <clocale>
#include <memory>
#include <string>

#include <fmt/core.h>
#include <spillway/error.h>

// Linking libarchive would add 2.5 ms to the start of every command.
#define SPILLWAY_ARCHIVE(function) \
  reinterpret_cast<decltype(&archive_##function)>(ArchiveSymbol("archive_" #function))

namespace spillway::jobs::streaming {
namespace {

namespace fs = std::filesystem;

void* ArchiveSymbol(const char* name) {
  static void* const library = dlopen("libarchive.so.13", RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw Error(ErrorCode::kIo, "-archives needs libarchive.so.13");
  return symbol;
}

// libarchive gives names in the thread's encoding, and by default that is ASCII.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(previous_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous_ = uselocale(utf8_);
};

}  // namespace

void Unpack(const fs::path& path, const fs::path& folder, const std::stop_token& stop) {
  const auto failure = [&](std::string_view reason) {
    return Error(ErrorCode::kBadInput, fmt::format("unpacking {}: {}", path.native(), reason));
  };
  const Utf8Locale locale;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(SPILLWAY_ARCHIVE(read_new)(),
                                                                      SPILLWAY_ARCHIVE(read_free));
  const auto require = [&](int result, std::string_view name = "") {
    if (result == ARCHIVE_OK) return;
    const char* const reason = SPILLWAY_ARCHIVE(error_string)(reader.get());
    throw failure(fmt::format("{}{}{}", name, name.empty() ? "" : ": ",
                              reason != nullptr ? reason : "it is damaged"));
  };
  const auto inside = [&](const char* name) {
    if (name == nullptr) throw failure("an entry has no readable name");
    if (*name == '/') throw failure(fmt::format("{} would be outside its folder", name));
    return folder / name;
  };

  SPILLWAY_ARCHIVE(read_support_filter_all)(reader.get());
  SPILLWAY_ARCHIVE(read_support_format_tar)(reader.get());
  SPILLWAY_ARCHIVE(read_support_format_zip)(reader.get());
  require(SPILLWAY_ARCHIVE(read_open_filename)(reader.get(), path.c_str(), 1 << 16));
  fs::create_directory(folder);
  for (archive_entry* entry = nullptr;;) {
    if (stop.stop_requested()) throw Error(ErrorCode::kCancelled, "the job was stopped");
    const int result = SPILLWAY_ARCHIVE(read_next_header)(reader.get(), &entry);
    if (result == ARCHIVE_EOF) break;
    if (result != ARCHIVE_WARN) require(result);

    const fs::path target = inside(SPILLWAY_ARCHIVE(entry_pathname)(entry));
    const std::string name = SPILLWAY_ARCHIVE(entry_pathname)(entry);
    SPILLWAY_ARCHIVE(entry_copy_pathname)(entry, target.c_str());
    const mode_t type = SPILLWAY_ARCHIVE(entry_filetype)(entry);
    if (const char* const original = SPILLWAY_ARCHIVE(entry_hardlink)(entry)) {
      SPILLWAY_ARCHIVE(entry_copy_hardlink)(entry, inside(original).c_str());
    } else if (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK) {
      throw failure(name + " is not a file, a folder or a link");
    }
    // A folder that cannot be written could not be emptied either.
    if (type == AE_IFDIR) SPILLWAY_ARCHIVE(entry_set_perm)(entry, S_IRWXU);
    require(
        SPILLWAY_ARCHIVE(read_extract)(
            reader.get(), entry, ARCHIVE_EXTRACT_SECURE_NODOTDOT | ARCHIVE_EXTRACT_SECURE_SYMLINKS),
        name);
  }
}

}  // namespace spillway::jobs::streaming
