#include "hadoop_properties.h"

#include <cctype>

#include <fmt/core.h>
#include <pugixml.hpp>
#include <spillway/error.h>

namespace spillway::detail {
namespace {

// A field is a child element or an attribute.
std::string PropertyField(pugi::xml_node property, const char* name) {
  const pugi::xml_node element = property.child(name);
  return element ? XmlText(element) : property.attribute(name).value();
}

std::string PropertyWord(pugi::xml_node property, const char* name) {
  std::string word = PropertyField(property, name);
  std::erase_if(word,
                [](char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; });
  return word;
}

}  // namespace

std::vector<HadoopProperty> ParseHadoopProperties(std::string_view xml, std::string_view origin) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(
      xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (!parsed) {
    throw Error(ErrorCode::kUsage, fmt::format("{} is not XML: {} at byte {}", origin,
                                               parsed.description(), parsed.offset));
  }
  const pugi::xml_node root = document.child("configuration");
  if (!root) {
    throw Error(ErrorCode::kUsage, fmt::format("{} has no <configuration> element", origin));
  }
  std::vector<HadoopProperty> properties;
  for (const pugi::xml_node element : root.children()) {
    if (element.type() != pugi::node_element) continue;
    properties.push_back(HadoopPropertyOf(element, origin));
  }
  return properties;
}

HadoopProperty HadoopPropertyOf(pugi::xml_node element, std::string_view origin) {
  if (std::string_view(element.name()) != "property") {
    throw Error(ErrorCode::kUsage, fmt::format("{} has <{}>, but only <property> is supported",
                                               origin, element.name()));
  }
  HadoopProperty property{PropertyWord(element, "name"), PropertyField(element, "value"),
                          PropertyWord(element, "final") == "true"};
  if (property.name.empty()) {
    throw Error(ErrorCode::kUsage, fmt::format("{} has a <property> without a <name>", origin));
  }
  return property;
}

std::string XmlText(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node piece : element.children()) text += piece.value();
  return text;
}

}  // namespace spillway::detail
