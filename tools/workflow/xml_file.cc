#include "xml_file.h"

#include <algorithm>
#include <utility>

#include "program/hadoop_properties.h"

namespace spillway::workflow {
namespace {

std::string WithoutBlanks(std::string_view text) {
  return std::string(detail::FlagValue("", text).Trimmed());
}

bool IsAmong(XmlElement::Names names, std::string_view name) {
  return std::ranges::contains(names, name);
}

std::string Alternatives(XmlElement::Names names) {
  std::string list;
  for (const std::string_view name : names) {
    list += fmt::format("{} {}", list.empty() ? ", only" : ",", name);
  }
  return list;
}

}  // namespace

std::string_view XmlElement::name() const {
  const std::string_view whole = node_.name();
  return whole.substr(whole.find(':') + 1);
}

Place XmlElement::place() const { return file_->PlaceAt(node_.offset_debug()); }

void XmlElement::Allow(Names attributes, Names children) const {
  for (const pugi::xml_attribute attribute : node_.attributes()) {
    const std::string_view given = attribute.name();
    if (node_.attribute(attribute.name()) != attribute) place().Refuse("{} is given twice", given);
    if (given.starts_with("xmlns") || given.starts_with("xsi:") || IsAmong(attributes, given))
      continue;
    place().Refuse("<{}> supports no attribute {}{}", name(), given, Alternatives(attributes));
  }
  for (const pugi::xml_node node : node_.children()) {
    const XmlElement child(*file_, node);
    if (node.type() != pugi::node_element) {
      if (const std::string text = WithoutBlanks(node.value()); !text.empty()) {
        place().Refuse("<{}> has the stray text {}", name(), Excerpt(text));
      }
    } else if (!IsAmong(children, child.name())) {
      child.place().Refuse("<{}> supports no <{}>{}", name(), node.name(), Alternatives(children));
    }
  }
}

std::vector<XmlElement> XmlElement::Children(Names names) const {
  std::vector<XmlElement> children;
  for (const pugi::xml_node node : node_.children()) {
    if (const XmlElement child(*file_, node); IsAmong(names, child.name())) {
      children.push_back(child);
    }
  }
  return children;
}

std::optional<XmlElement> XmlElement::FindChild(std::string_view child_name) const {
  const std::vector<XmlElement> children = Children({child_name});
  if (children.size() > 1) children[1].place().Refuse("<{}> has a second <{}>", name(), child_name);
  return children.empty() ? std::nullopt : std::optional(children.front());
}

XmlElement XmlElement::Child(std::string_view child_name) const {
  const std::optional<XmlElement> child = FindChild(child_name);
  if (!child) place().Refuse("<{}> needs <{}>", name(), child_name);
  return *child;
}

std::optional<std::string> XmlElement::FindAttribute(const char* attribute_name) const {
  const pugi::xml_attribute attribute = node_.attribute(attribute_name);
  return attribute ? std::optional(WithoutBlanks(attribute.value())) : std::nullopt;
}

std::string XmlElement::Attribute(const char* attribute_name) const {
  std::string value = FindAttribute(attribute_name).value_or("");
  if (value.empty()) place().Refuse("<{}> needs {}=\"...\"", name(), attribute_name);
  return value;
}

Template XmlElement::AttributeTemplate(const char* attribute_name) const {
  return Template::Parse(Attribute(attribute_name), place());
}

Template XmlElement::Text() const {
  for (const pugi::xml_node node : node_.children()) {
    if (node.type() != pugi::node_element) continue;
    place().Refuse("<{}> takes text, not <{}>", name(), node.name());
  }
  return Template::Parse(WithoutBlanks(detail::XmlText(node_)), place());
}

Parameters XmlElement::Properties(Parameters* lacking) const {
  Allow({}, {"property"});
  Parameters properties;
  for (const XmlElement& element : Children({"property"})) {
    element.Allow({"name", "value", "final"}, {"name", "value", "description", "final", "source"});
    const std::optional<XmlElement> value = element.FindChild("value");
    const bool is_lacking = lacking != nullptr && !value && !element.FindAttribute("value");
    element.place().Blame([&] {
      detail::HadoopProperty property = detail::HadoopPropertyOf(element.node_, name());
      (is_lacking ? *lacking : properties)[property.name] = {std::move(property.value),
                                                             value.value_or(element).place()};
    });
  }
  return properties;
}

XmlFile::XmlFile(std::string path, std::string_view text) : path_(std::move(path)) {
  for (std::ptrdiff_t offset = 0; offset < std::ssize(text); ++offset) {
    if (text[static_cast<std::size_t>(offset)] == '\n') line_ends_.push_back(offset);
  }
  const pugi::xml_parse_result parsed = document_.load_buffer(
      text.data(), text.size(),
      pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_doctype);
  if (!parsed) PlaceAt(parsed.offset).Refuse("this is not XML: {}", parsed.description());
  for (const pugi::xml_node node : document_.children()) {
    const Place place = PlaceAt(node.offset_debug());
    // The parser would leave them in the text.
    if (std::string_view(node.value()).contains("<!ENTITY")) {
      place.Refuse("entities are not supported; use parameters");
    }
    if (node.type() == pugi::node_element && node != document_.document_element()) {
      place.Refuse("<{}> comes after the end of the document", node.name());
    }
  }
}

XmlElement XmlFile::Root(std::string_view name) const {
  const XmlElement root(*this, document_.document_element());
  if (root.name() != name) root.place().Refuse("expected <{}>, not <{}>", name, root.name());
  return root;
}

Place XmlFile::PlaceAt(std::ptrdiff_t offset) const {
  const auto ends_before = std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin();
  return {path_, static_cast<int>(ends_before) + 1};
}

Parameters ReadConfigurationFile(const std::filesystem::path& path) {
  return XmlFile(path, history::ReadDefinitionFile(path)).Root("configuration").Properties();
}

}  // namespace spillway::workflow
