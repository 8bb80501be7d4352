// The one list of each record's fields. The database, the socket and --json all go by it.
#pragma once

#include <concepts>
#include <string>

#include <nlohmann/json.hpp>

#include "program/flag_value.h"
#include "service.h"

namespace spillway::history {

using Json = nlohmann::json;

template <class Enum>
concept NamedEnum = std::same_as<Enum, Kind> || std::same_as<Enum, State> ||
                    std::same_as<Enum, NodeState> || std::same_as<Enum, Log>;

}  // namespace spillway::history

template <spillway::history::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(json& to, Enum value) { to = spillway::detail::NameOf(value); }
  static void from_json(const json& from, Enum& value) {
    value = spillway::detail::FlagValue("the field", from.get<std::string>()).Choice<Enum>();
  }
};

// Unlike nlohmann's own macros, these let a type's conversions be compiled once.
#define SPILLWAY_DECLARE_JSON(Type)                   \
  void to_json(nlohmann::json& to, const Type& from); \
  void from_json(const nlohmann::json& from, Type& to)
#define SPILLWAY_DEFINE_JSON(Type, ...)                                          \
  void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))     \
  }                                                                              \
  void from_json(const nlohmann::json& nlohmann_json_j, Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))   \
  }

namespace spillway::history {

SPILLWAY_DECLARE_JSON(Entry);
SPILLWAY_DECLARE_JSON(Details);
SPILLWAY_DECLARE_JSON(Surroundings);
SPILLWAY_DECLARE_JSON(Node);
SPILLWAY_DECLARE_JSON(Filter);
SPILLWAY_DECLARE_JSON(Status);
SPILLWAY_DECLARE_JSON(Submission);
SPILLWAY_DECLARE_JSON(Outline);

// For people's programs. Bytes that are not UTF-8 become U+FFFD.
std::string JsonText(const Json& json);

}  // namespace spillway::history
