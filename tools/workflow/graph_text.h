// A workflow's graph, for people and for Graphviz.
#pragma once

#include <string>

#include "definition.h"

namespace spillway::workflow {

std::string GraphTable(const Definition& definition);
std::string GraphDot(const Definition& definition);

}  // namespace spillway::workflow
