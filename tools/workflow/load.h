#pragma once

#include <filesystem>
#include <memory>

#include "definition.h"
#include "history/service.h"

namespace spillway::workflow {

// The file that a path stands for: itself, or the definition in that directory. Throws Error.
std::filesystem::path DefinitionFileAt(const std::filesystem::path& path);

// From a .properties file, or one of Hadoop's XML files.
Parameters ReadParameterFile(const std::filesystem::path& path);

// Reads a definition and finds all the mistakes that show before a run. `given` come before the
// parameters that lie beside it. Throws Error, with the file and line of the first mistake.
std::unique_ptr<const Definition> LoadDefinition(const std::filesystem::path& path,
                                                 Parameters given);

history::Outline OutlineOf(const Definition& definition);

}  // namespace spillway::workflow
