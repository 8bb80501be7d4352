#include "workplace.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <ranges>
#include <string_view>
#include <system_error>

#include <fmt/format.h>

#include "java_classes.h"
#include "supervisor.h"
#include "unpack.h"

namespace spillway::jobs::streaming {
namespace {

namespace fs = std::filesystem;

// Linux starts no program with a longer one.
constexpr std::size_t kMaxVariableBytes = (128 << 10) - 2;

fs::path MakeJobFolder(const HadoopFlags& flags, const Options& options) {
  if (flags.files.empty() && flags.archives.empty()) return {};
  const char* const usual = std::getenv("TMPDIR");
  const fs::path parent = !options.temp_dir.empty()            ? options.temp_dir
                          : usual != nullptr && *usual != '\0' ? usual
                                                               : "/var/tmp";
  std::string folder = parent / "spillway-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw Error(ErrorCode::kIo, "creating a folder in " + parent.native(), errno);
  return fs::canonical(folder);
}

// A task holds five descriptors. The commands keep the old limit, as the launcher has forked.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void AddVariable(Variables& variables, std::string_view variable) {
  const std::size_t equals = variable.find('=');
  if (equals != variable.npos)
    variables[std::string(variable.substr(0, equals))] = variable.substr(equals + 1);
}

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool CanRun(const fs::path& path) { return IsFile(path) && access(path.c_str(), X_OK) == 0; }

// Unlike fs::copy, this leaves folders that can be emptied.
void CopyTree(const fs::path& from, const fs::path& to, const fs::path& job_folder) {
  if (!fs::is_directory(from)) return void(fs::copy_file(from, to));
  if (fs::equivalent(from, job_folder)) return;
  fs::create_directory(to);
  for (const fs::path& entry : fs::directory_iterator(from))
    CopyTree(entry, to / entry.filename(), job_folder);
}

}  // namespace

Workplace::Workplace(const HadoopFlags& flags, JobConf conf, const Command& command)
    : folder_(MakeJobFolder(flags, command.options)),
      launcher_(folder_),
      job_number_(fmt::format("local{}_{:04}", std::time(nullptr), getpid())) {
  RaiseDescriptorLimit();
  if (!folder_.empty()) Ship(flags, command);

  conf.Set("mapreduce.job.id", "job_" + job_number_);
  conf.Set("mapreduce.job.name", conf.Text("mapreduce.job.name", "streamjob"));
  conf.Set("mapreduce.job.reduces", std::to_string(command.options.reducers));
  conf.Set("mapreduce.input.fileinputformat.inputdir",
           fmt::to_string(fmt::join(command.input.paths, ",")));
  if (!flags.output.empty()) {
    conf.Set("mapreduce.output.fileoutputformat.outputdir",
             "file:" + fs::absolute(flags.output).lexically_normal().native());
  }
  for (char** variable = environ; *variable != nullptr; ++variable)
    AddVariable(environment_, *variable);
  if (!folder_.empty()) environment_.erase("PWD");
  conf.ExportTo(environment_);
  std::erase_if(environment_, [](const auto& variable) {
    return variable.first.size() + variable.second.size() > kMaxVariableBytes;
  });
  for (const std::string& variable : flags.environment) AddVariable(environment_, variable);
}

// Commands get copies, as in Hadoop, so they cannot alter the originals.
void Workplace::Ship(const HadoopFlags& flags, const Command& command) {
  const fs::path shipped = ShippedFolder(folder_);
  fs::create_directory(shipped);
  const auto ship = [&](const std::string& given, bool is_archive) {
    const ShippedFile file(given);
    if (!file.AddTo(sources_)) return;
    const fs::path& path = file.path;
    command.add_input(path);
    try {
      is_archive ? Unpack(path, shipped / file.name, command.options.stop_token)
                 : CopyTree(path, shipped / file.name, folder_);
    } catch (const fs::filesystem_error& error) {
      throw Error(ErrorCode::kIo, "shipping " + path.native(), error.code().value());
    }
  };
  for (const std::string& given : flags.files) ship(given, false);
  for (const std::string& given : flags.archives) ship(given, true);
}

Variables Workplace::EnvironmentWith(const JobConf& task_conf) const {
  Variables variables = environment_;
  task_conf.ExportTo(variables);
  return variables;
}

std::string Workplace::FindProgram(const std::string& given) const {
  std::string name = given;
  for (const auto& [shipped_name, source] : sources_) {
    if (source == fs::absolute(given).lexically_normal() && !CanRun(given)) name = shipped_name;
  }
  if (fs::path(name).is_relative() && !folder_.empty()) {
    if (const fs::path copy = ShippedFolder(folder_) / name; IsFile(copy)) {
      // A link in an archive may lead to a file that is not ours to change.
      if (fs::canonical(copy).native().starts_with(folder_.native() + '/')) {
        fs::permissions(copy, fs::perms::owner_exec, fs::perm_options::add);
      }
      return "./" + name;
    }
  }
  if (CanRun(name)) return fs::absolute(name);
  if (const auto list = environment_.find("PATH");
      list != environment_.end() && !name.contains('/')) {
    for (const auto folder : std::views::split(list->second, ':')) {
      const fs::path path = fs::path(folder.begin(), folder.end()) / name;
      if (path.is_relative() && !folder_.empty() && CanRun(ShippedFolder(folder_) / path))
        return "./" / path;
      if (CanRun(path)) return fs::absolute(path);
    }
  }
  if (IsFile(name)) ThrowUsage(name + " is not executable; chmod +x it, or ship it with -files");
  return "";
}

}  // namespace spillway::jobs::streaming
