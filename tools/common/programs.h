// Spillway's own programs, which are installed side by side, and users' programs.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace spillway::tools {

inline constexpr std::string_view kMainProgram = "spillway";
// Workflows and the history, and the server, are apart so that plain jobs start fast.
inline constexpr std::string_view kManagerProgram = "spillway-manager";
inline constexpr std::string_view kServerProgram = "spillway-server";

// The commands of the main program that are jobs.
inline constexpr auto kJobCommands = std::to_array<std::string_view>(
    {"agg", "filter", "join", "sessions", "peek", "wordcount", "sort", "streaming", "example"});

std::filesystem::path OwnProgram(std::string_view name);

bool IsJobCommand(std::string_view name);
bool IsProgram(const std::filesystem::path& path);
// Empty if there is none.
std::string FindOnPath(const std::string& name);

// For exec: pointers into `words`, and then a null.
std::vector<char*> ExecList(std::vector<std::string>& words);

}  // namespace spillway::tools
