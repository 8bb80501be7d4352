#pragma once

#include <string>
#include <vector>

#include "setting.h"

namespace spillway::tune {

// The lines of a configuration file that gives a Hadoop job these values; none if there are none.
std::vector<std::string> HadoopXml(const Setting& setting);

}  // namespace spillway::tune
