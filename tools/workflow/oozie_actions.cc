#include "oozie_actions.h"

#include <utility>

namespace spillway::workflow {
namespace {

FileOperation OperationOf(const XmlElement& element) {
  using Kind = FileOperation::Kind;
  using Reach = FileOperation::Reach;
  const auto kind = detail::FlagValue("", element.name()).Choice<Kind>();
  if (kind == Kind::kMove) {
    element.Allow({"source", "target"}, {});
    return {kind, element.AttributeTemplate("source"), element.AttributeTemplate("target")};
  }
  if (kind != Kind::kChmod) {
    kind == Kind::kDelete ? element.Allow({"path", "skip-trash"}, {}) : element.Allow({"path"}, {});
    return {kind, element.AttributeTemplate("path")};
  }
  element.Allow({"path", "permissions", "dir-files"}, {"recursive"});
  Reach reach = Reach::kDescendants;
  element.place().Blame([&] {
    const std::string with_files = element.FindAttribute("dir-files").value_or("true");
    if (!detail::FlagValue("dir-files", with_files).Boolean()) reach = Reach::kItself;
  });
  if (!element.FindChild("recursive")) {
    reach = std::min(reach, Reach::kChildren);
  } else if (reach == Reach::kItself) {
    element.place().Refuse("<recursive> is not supported with dir-files=\"false\"");
  }
  return {kind, element.AttributeTemplate("path"), element.AttributeTemplate("permissions"), reach};
}

std::vector<FileOperation> OperationsIn(const XmlElement& parent) {
  std::vector<FileOperation> operations;
  for (const XmlElement& element :
       parent.Children({"delete", "mkdir", "move", "chmod", "touchz"})) {
    operations.push_back(OperationOf(element));
  }
  return operations;
}

std::vector<Template> TextsOf(const XmlElement& parent, XmlElement::Names names) {
  std::vector<Template> texts;
  for (const XmlElement& element : parent.Children(names)) texts.push_back(element.Text());
  return texts;
}

void AddFlag(Job& job, const char* flag, const std::vector<Template>& values) {
  for (const Template& value : values) {
    job.arguments.push_back({flag, {}, value.place});
    job.arguments.push_back(value);
  }
}

void AddSettings(Job& job, const Parameters& configuration) {
  for (const auto& [name, setting] : configuration) {
    // They are for Oozie's own launcher.
    if (name.starts_with("oozie.")) continue;
    const Template value = Template::Parse(setting.text, setting.place);
    AddFlag(job, "-D", {Template::Parse(name, setting.place).Joined("=", value)});
  }
}

// Takes the setting out of the configuration, by both of its names.
Template TakeDirectory(const XmlElement& body, Parameters& configuration, const char* old_name,
                       const char* new_name) {
  const auto by_old_name = configuration.extract(old_name);
  const auto by_new_name = configuration.extract(new_name);
  if (!by_old_name && !by_new_name) {
    body.place().Refuse("<map-reduce> needs the property {} or {}", old_name, new_name);
  }
  const Parameter& setting = (by_new_name ? by_new_name : by_old_name).mapped();
  return Template::Parse(detail::FlagValue("", setting.text).Trimmed(), setting.place);
}

Job StreamingJobOf(const XmlElement& body, Parameters configuration) {
  body.Allow({}, {"job-tracker", "resource-manager", "name-node", "launcher", "prepare",
                  "streaming", "job-xml", "configuration", "file", "archive"});
  const std::optional<XmlElement> streaming = body.FindChild("streaming");
  if (!streaming) body.place().Refuse("<map-reduce> needs <streaming>: Java classes cannot run");
  streaming->Allow({}, {"mapper", "reducer", "env"});
  Job job{.program = {"streaming", {}, body.place()}};
  job.inputs = {TakeDirectory(body, configuration, "mapred.input.dir",
                              "mapreduce.input.fileinputformat.inputdir")};
  job.output = TakeDirectory(body, configuration, "mapred.output.dir",
                             "mapreduce.output.fileoutputformat.outputdir");
  if (const auto mapper = streaming->FindChild("mapper")) AddFlag(job, "-mapper", {mapper->Text()});
  if (const auto reducer = streaming->FindChild("reducer")) {
    AddFlag(job, "-reducer", {reducer->Text()});
  }
  AddFlag(job, "-cmdenv", TextsOf(*streaming, {"env"}));
  AddFlag(job, "-files", TextsOf(body, {"file"}));
  AddFlag(job, "-archives", TextsOf(body, {"archive"}));
  AddSettings(job, configuration);
  return job;
}

// Its configuration would be for the launcher alone.
Job ShellJobOf(const XmlElement& body) {
  body.Allow({}, {"job-tracker", "resource-manager", "name-node", "launcher", "prepare", "job-xml",
                  "configuration", "exec", "argument", "env-var", "file", "capture-output"});
  return {.program = body.Child("exec").Text(),
          .is_foreign = true,
          .arguments = TextsOf(body, {"argument"}),
          .needed_files = TextsOf(body, {"file"})};
}

Job SpillwayJobOf(const XmlElement& body, const Parameters& configuration) {
  body.Allow({}, {"prepare", "job", "input", "output", "argument", "job-xml", "configuration",
                  "env-var", "capture-output"});
  Job job{.program = body.Child("job").Text(), .inputs = TextsOf(body, {"input"})};
  if (const auto output = body.FindChild("output")) job.output = output->Text();
  AddSettings(job, configuration);
  for (Template& argument : TextsOf(body, {"argument"})) {
    job.arguments.push_back(std::move(argument));
  }
  return job;
}

}  // namespace

Parameters ConfigurationOf(const XmlElement& element, const Scope& scope) {
  Parameters configuration;
  const auto add = [&](Parameters later) {
    later.merge(configuration);
    configuration = std::move(later);
  };
  for (const Template& given : TextsOf(element, {"job-xml"})) {
    const std::string uri = scope.Constant(given);
    given.place.Blame([&] {
      const std::filesystem::path path = scope.PathOf(uri);
      if (!exists(path)) ThrowUsage("there is no {}", path.string());
      add(ReadConfigurationFile(path));
    });
  }
  if (const auto own = element.FindChild("configuration")) add(own->Properties());
  return configuration;
}

void ReadActionBody(const XmlElement& body, const Scope& scope, const Parameters& global,
                    Node& node) {
  if (body.name() == "fs") {
    body.Allow({}, {"name-node", "job-xml", "configuration", "delete", "mkdir", "move", "chmod",
                    "touchz"});
    node.kind = Node::Kind::kFiles;
    node.operations = OperationsIn(body);
    return;
  }
  if (body.name() == "shell") {
    node.job = ShellJobOf(body);
  } else {
    Parameters configuration = ConfigurationOf(body, scope);
    configuration.insert(global.begin(), global.end());
    node.job = body.name() == "spillway" ? SpillwayJobOf(body, configuration)
                                         : StreamingJobOf(body, std::move(configuration));
  }
  node.job.environment = TextsOf(body, {"env-var"});
  node.job.captures_output = body.FindChild("capture-output").has_value();
  if (const auto prepare = body.FindChild("prepare")) {
    prepare->Allow({}, {"delete", "mkdir"});
    node.operations = OperationsIn(*prepare);
  }
}

}  // namespace spillway::workflow
