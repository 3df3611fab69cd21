#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tracemill {

// A YAML node that remembers where the user wrote it. Aliases and merge keys are expanded.
struct Value {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;
  bool quoted = false;          // A quoted scalar is a string whatever it looks like.
  std::vector<Value> children;  // Of a list or a map.
  std::string key;              // In its parent, if that is a map.
  std::string place;            // "recipe.yml:12" or "--set filter.keep".
  std::string folder;           // Where a relative path in it starts.

  const Value* find(std::string_view name) const;

  // The child of this name, added if need be. Makes this a map.
  Value& at(std::string_view name);
};

// What an unquoted word means in YAML, if it is a truth value or a finite number.
std::optional<bool> truth_of(std::string_view word);
std::optional<double> number_of(std::string_view word);

// The end of a message about `text`, if it has a character that only looks like YAML's syntax.
std::string lookalike_hint(std::string_view text);

Value parse_yaml(const std::string& text, const std::filesystem::path& path);

// `assignment` is "dotted.key=YAML". Its relative paths start at the working directory.
void apply_override(Value& root, const std::string& assignment);

std::string to_yaml(const Value& value);

// With sorted keys, so that the order in which they were written never makes a request new.
std::string to_json(const Value& value);

}  // namespace tracemill
