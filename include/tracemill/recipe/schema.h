#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tracemill/core/enum_names.h"

namespace tracemill {

enum class JsonType : std::uint8_t { object, array, string, integer, number, boolean };
BOOST_DESCRIBE_ENUM(JsonType, object, array, string, integer, number, boolean)

// The part of JSON Schema that servers agree on. Every property is required, and no other allowed.
struct Schema {
  std::string name;  // As a property of an object.
  JsonType type = JsonType::object;
  std::string description;
  std::vector<Schema> parts;  // An object's properties in order, or an array's one kind of item.
  std::vector<std::string> choices;  // Of a string; empty for any.
  std::optional<double> least;       // A number's value, a string's length or an array's size.
  std::optional<double> most;

  const Schema* property(std::string_view wanted) const;
};

// Properties keep their order, since a model writes them in it.
std::string to_json(const Schema& schema);

}  // namespace tracemill
