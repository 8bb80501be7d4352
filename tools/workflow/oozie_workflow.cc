#include "oozie_workflow.h"

#include <algorithm>
#include <cctype>
#include <memory>
#include <utility>

#include "oozie_actions.h"
#include "xml_file.h"

namespace spillway::workflow {
namespace {

constexpr std::ptrdiff_t kMaxSubWorkflowDepth = 10;
constexpr std::size_t kMaxNodeNameBytes = 128;

std::string NodeNameIn(const XmlElement& element, const char* attribute) {
  std::string name = element.Attribute(attribute);
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (name.size() > kMaxNodeNameBytes || !std::ranges::all_of(name, is_allowed)) {
    element.place().Refuse("a node's name has up to {} letters, digits, - and _, unlike {}",
                           kMaxNodeNameBytes, Excerpt(name));
  }
  return name;
}

std::string TargetOf(const XmlElement& transition, const char* attribute = "to") {
  transition.Allow({attribute}, {});
  return NodeNameIn(transition, attribute);
}

class WorkflowReader {
 public:
  // `node_count` is shared with the readers of sub-workflows.
  WorkflowReader(Definition& definition, std::size_t& node_count)
      : definition_(definition),
        node_count_(node_count),
        file_(definition.file, definition.text),
        root_(file_.Root("workflow-app")) {}

  void Read() {
    root_.Allow({"name"}, {"parameters", "global", "start", "action", "decision", "fork", "join",
                           "kill", "end"});
    ReadDefaults();
    definition_.name = scope().Constant(root_.AttributeTemplate("name"));
    if (const auto global = root_.FindChild("global")) {
      global->Allow({}, {"job-tracker", "resource-manager", "name-node", "launcher", "job-xml",
                         "configuration"});
      global_ = ConfigurationOf(*global, scope());
    }
    const XmlElement start = root_.Child("start");
    definition_.Add({.kind = Node::Kind::kStart,
                     .name = ":start:",
                     .type = "start",
                     .place = start.place(),
                     .successors = {TargetOf(start)}});
    definition_.chains = {definition_.nodes.front().name};
    root_.Child("end");
    for (const XmlElement& element :
         root_.Children({"action", "decision", "fork", "join", "kill", "end"})) {
      if (++node_count_ >= kMaxNodes) {
        element.place().Refuse("with its sub-workflows, a workflow has at most {} nodes",
                               kMaxNodes);
      }
      definition_.Add(ReadNode(element));
    }
  }

 private:
  Scope scope() const { return {definition_}; }

  void ReadDefaults() {
    const std::filesystem::path defaults = definition_.file.parent_path() / "config-default.xml";
    if (exists(defaults)) definition_.parameters.merge(ReadConfigurationFile(defaults));
    const std::optional<XmlElement> declared = root_.FindChild("parameters");
    if (!declared) return;
    Parameters mandatory;
    definition_.parameters.merge(declared->Properties(&mandatory));
    for (const auto& [name, parameter] : mandatory) {
      scope().Render(Template::OfParameter(name, parameter.place));
    }
  }

  Node ReadNode(const XmlElement& element) {
    Node node{.name = NodeNameIn(element, "name"),
              .type = std::string(element.name()),
              .place = element.place()};
    if (node.type == "action") {
      ReadAction(element, node);
    } else if (node.type == "decision") {
      ReadDecision(element, node);
    } else if (node.type == "fork") {
      node.kind = Node::Kind::kFork;
      element.Allow({"name"}, {"path"});
      for (const XmlElement& path : element.Children({"path"})) {
        node.successors.push_back(TargetOf(path, "start"));
      }
      if (node.successors.size() < 2) node.place.Refuse("a <fork> needs two or more <path>");
    } else if (node.type == "join") {
      node.kind = Node::Kind::kJoin;
      element.Allow({"name", "to"}, {});
      node.successors = {NodeNameIn(element, "to")};
    } else if (node.type == "kill") {
      node.kind = Node::Kind::kKill;
      element.Allow({"name"}, {"message"});
      node.message = element.Child("message").Text();
    } else {
      node.kind = Node::Kind::kEnd;
      element.Allow({"name"}, {});
    }
    return node;
  }

  static void ReadDecision(const XmlElement& element, Node& node) {
    node.kind = Node::Kind::kDecision;
    element.Allow({"name"}, {"switch"});
    const XmlElement cases = element.Child("switch");
    cases.Allow({}, {"case", "default"});
    for (const XmlElement& one : cases.Children({"case"})) {
      node.successors.push_back(NodeNameIn(one, "to"));
      node.conditions.push_back(one.Text());
    }
    node.successors.push_back(TargetOf(cases.Child("default")));
  }

  void ReadAction(const XmlElement& element, Node& node) {
    element.Allow({"name", "retry-max", "retry-interval", "retry-policy"},
                  {"spillway", "map-reduce", "shell", "fs", "sub-workflow", "ok", "error"});
    const std::vector<XmlElement> bodies =
        element.Children({"spillway", "map-reduce", "shell", "fs", "sub-workflow"});
    if (bodies.size() != 1) {
      node.place.Refuse("<action> needs just one of spillway, map-reduce, shell, fs, sub-workflow");
    }
    node.type = bodies.front().name();
    node.successors = {TargetOf(element.Child("ok"))};
    node.on_error = TargetOf(element.Child("error"));
    node.retries = RetriesOf(element);
    if (node.type == "sub-workflow") {
      ReadSubWorkflow(bodies.front(), node);
    } else {
      ReadActionBody(bodies.front(), scope(), global_, node);
    }
  }

  Retries RetriesOf(const XmlElement& action) const {
    const auto setting = [&](const char* name, const char* usual) -> std::string {
      return action.FindAttribute(name) ? scope().Constant(action.AttributeTemplate(name)) : usual;
    };
    const std::string most = setting("retry-max", "0");
    const std::string interval = setting("retry-interval", "10");
    const std::string policy = setting("retry-policy", "periodic");
    Retries retries{.is_exponential = records::EqualIgnoringCase(policy, "exponential")};
    action.place().Blame([&] {
      retries.most = RetryCountOf({"retry-max", most});
      const bool is_in_minutes = !interval.empty() && records::IsDigit(interval.back());
      retries.interval =
          std::chrono::nanoseconds(ParseDuration(is_in_minutes ? interval + 'm' : interval));
      if (!retries.is_exponential && !records::EqualIgnoringCase(policy, "periodic")) {
        ThrowUsage("retry-policy takes periodic or exponential, not {}", Excerpt(policy));
      }
    });
    return retries;
  }

  void ReadSubWorkflow(const XmlElement& body, Node& node) {
    node.kind = Node::Kind::kSubWorkflow;
    body.Allow({}, {"app-path", "propagate-configuration", "configuration"});
    const Template given = body.Child("app-path").Text();
    const std::string uri = scope().Constant(given);
    std::filesystem::path path;
    given.place.Blame([&] { path = scope().PathOf(uri); });
    if (is_directory(path)) path /= "workflow.xml";
    if (!exists(path)) given.place.Refuse("there is no {}", path.string());
    if (path.extension() == ".joblist") given.place.Refuse("a sub-workflow is a workflow.xml");
    for (const Definition* outer = &definition_; outer != nullptr; outer = outer->caller) {
      if (equivalent(outer->source, path)) given.place.Refuse("{} would run itself", path.string());
    }
    if (std::ranges::count(definition_.prefix, '/') == kMaxSubWorkflowDepth) {
      given.place.Refuse("sub-workflows nest at most {} deep", kMaxSubWorkflowDepth);
    }

    node.sub_workflow =
        std::make_unique<Definition>(path, &definition_, definition_.prefix + node.name + '/');
    Definition& inner = *node.sub_workflow;
    inner.inherits_parameters = body.FindChild("propagate-configuration").has_value();
    for (const auto& [name, parameter] : ConfigurationOf(body, scope())) {
      inner.passed_parameters[name] = Template::Parse(parameter.text, parameter.place);
    }
    WorkflowReader(inner, ++node_count_).Read();
  }

  Definition& definition_;
  std::size_t& node_count_;
  XmlFile file_;
  XmlElement root_;
  Parameters global_;
};

}  // namespace

void ReadOozieWorkflow(Definition& definition) {
  std::size_t node_count = 0;
  WorkflowReader(definition, node_count).Read();
}

}  // namespace spillway::workflow
