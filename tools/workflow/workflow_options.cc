#include "workflow_options.h"

#include <spillway/options.h>

#include "history/commands.h"
#include "load.h"

namespace spillway::workflow {

std::vector<tools::ToolFlag> WorkflowOptions::ParameterFlags() {
  return {{{"Options", "-D", "KEY=VALUE", "Set a parameter"},
           [this](std::string_view text) {
             const std::size_t equals = text.find('=');
             if (equals == 0 || equals == text.npos) {
               ThrowUsage("-D takes key=value, not {}", Excerpt(text));
             }
             const std::string name(text.substr(0, equals));
             defined[name] = {std::string(text.substr(equals + 1)), {"-D " + name}};
           }},
          {{"Options", "--config", "FILE", "Set those in this .properties or .xml file"},
           [this](std::string_view path) { parameter_files.emplace_back(path); }},
          history::JsonFlag(as_json)};
}

std::vector<tools::ToolFlag> WorkflowOptions::RunFlags() {
  std::vector<tools::ToolFlag> flags = ParameterFlags();
  flags.push_back(
      tools::SwitchFlag("-v,--verbose", "Print a line for each change of state", is_verbose));
  flags.push_back({{"Resources", "-j,--threads", "N", "Share this many cores (default all)"},
                   [this](std::string_view text) {
                     share.cores = detail::FlagValue("--threads", text).Whole(1);
                   }});
  flags.push_back({{"Resources", "--memory", "SIZE",
                    "Share this much, from 48M up (default half of what is free)"},
                   [this](std::string_view text) {
                     share.memory_bytes = detail::FlagValue("--memory", text).Size();
                     if (share.memory_bytes < kMinMemoryBytes)
                       ThrowUsage("--memory takes 48M or more");
                   }});
  return flags;
}

Parameters WorkflowOptions::GivenParameters() const {
  Parameters given = defined;
  for (auto file = parameter_files.rbegin(); file != parameter_files.rend(); ++file) {
    given.merge(ReadParameterFile(*file));
  }
  return given;
}

const std::string& OnlyOperand(const Words& operands) {
  if (operands.size() != 1 || operands.front().empty())
    ThrowUsage("name one workflow (see --help)");
  return operands.front();
}

}  // namespace spillway::workflow
