// What stands inside an <action> of workflow.xml.
#pragma once

#include "scope.h"
#include "xml_file.h"

namespace spillway::workflow {

// From the element's <configuration>, and under that from its <job-xml> files.
Parameters ConfigurationOf(const XmlElement& element, const Scope& scope);

// Any but a sub-workflow. `global` has the defaults of its configuration.
void ReadActionBody(const XmlElement& body, const Scope& scope, const Parameters& global,
                    Node& node);

}  // namespace spillway::workflow
