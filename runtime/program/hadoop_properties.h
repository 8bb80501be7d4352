// Hadoop's <configuration> format as it is written: no name is changed, and no value is expanded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pugi {
class xml_node;
}  // namespace pugi

namespace spillway::detail {

struct HadoopProperty {
  std::string name;
  std::string value;
  bool is_final = false;
};

// These throw Error(kUsage), which calls the text `origin`.
std::vector<HadoopProperty> ParseHadoopProperties(std::string_view xml, std::string_view origin);
HadoopProperty HadoopPropertyOf(pugi::xml_node element, std::string_view origin);

// All the text right inside it, which comments and CDATA sections cut into pieces.
std::string XmlText(pugi::xml_node element);

}  // namespace spillway::detail
