// XML that people write. Whatever is not expected throws Error(kUsage) with its file and line.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "definition.h"

namespace spillway::workflow {

class XmlFile;

// Valid as long as its file.
class XmlElement {
 public:
  using Names = std::initializer_list<std::string_view>;

  XmlElement(const XmlFile& file, pugi::xml_node node) : file_(&file), node_(node) {}

  // Without the prefix of a namespace.
  std::string_view name() const;
  Place place() const;

  // Refuses other attributes, other children, and text.
  void Allow(Names attributes, Names children) const;

  std::vector<XmlElement> Children(Names names) const;
  std::optional<XmlElement> FindChild(std::string_view child_name) const;
  XmlElement Child(std::string_view child_name) const;

  // Attributes and text come without the blanks around them.
  std::optional<std::string> FindAttribute(const char* attribute_name) const;
  std::string Attribute(const char* attribute_name) const;
  Template AttributeTemplate(const char* attribute_name) const;
  Template Text() const;

  // Those of a <configuration>. If `lacking` is given, it gets the ones without a <value>.
  Parameters Properties(Parameters* lacking = nullptr) const;

 private:
  const XmlFile* file_;
  pugi::xml_node node_;
};

class XmlFile {
 public:
  XmlFile(std::string path, std::string_view text);

  XmlElement Root(std::string_view name) const;
  Place PlaceAt(std::ptrdiff_t offset) const;

 private:
  std::string path_;
  std::vector<std::ptrdiff_t> line_ends_;
  pugi::xml_document document_;
};

// The properties in a file of Hadoop's <configuration> format.
Parameters ReadConfigurationFile(const std::filesystem::path& path);

}  // namespace spillway::workflow
