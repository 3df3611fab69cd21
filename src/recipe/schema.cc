#include "tracemill/recipe/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "readers.h"

namespace tracemill {
namespace {

using Keys = std::pair<std::string_view, std::string_view>;

std::optional<Keys> bound_keys(JsonType type) {
  if (type == JsonType::object || type == JsonType::boolean) return std::nullopt;
  if (type == JsonType::array) return Keys{"minItems", "maxItems"};
  return type == JsonType::string ? Keys{"minLength", "maxLength"} : Keys{"minimum", "maximum"};
}

std::string json_string(const std::string& text) {
  return to_json(Value{.kind = Value::Kind::scalar, .text = text, .quoted = true});
}

void read_properties(Section& section, Schema& schema) {
  Section& properties = section.section("properties");
  const std::vector<std::string> names = properties.keys();
  if (names.empty()) section.complain("properties", "is missing");
  for (const std::string& name : names) {
    schema.parts.push_back(read_schema(properties.section(name)));
    schema.parts.back().name = name;
  }
  if (!std::ranges::is_permutation(section.texts("required", names), names)) {
    section.complain("required", "must list every property, or be left out");
  }
  if (section.flag("additionalProperties", false)) {
    section.complain("additionalProperties", "must be false, or be left out");
  }
}

}  // namespace

Schema read_schema(Section& section) {
  Schema schema{.type = section.parse_choice<JsonType>("type", section.required_text("type")),
                .description = section.text("description")};
  if (schema.type == JsonType::object) read_properties(section, schema);
  if (schema.type == JsonType::array) schema.parts = {read_schema(section.section("items"))};
  if (schema.type == JsonType::string) schema.choices = section.texts("enum");
  if (const std::optional<Keys> keys = bound_keys(schema.type)) {
    const bool is_size = schema.type == JsonType::array || schema.type == JsonType::string;
    const auto read = [&](std::string_view key) -> std::optional<double> {
      if (!section.has(key)) return std::nullopt;
      return is_size ? section.count(key, 0, {0, 1e6}) : section.number(key, 0, {});
    };
    schema.least = read(keys->first);
    schema.most = read(keys->second);
    if (schema.most && schema.least > schema.most) {
      section.complain(keys->second, fmt::format("is below `{}`", keys->first));
    }
  }
  return schema;
}

const Schema* Schema::property(std::string_view wanted) const {
  const auto found = std::ranges::find(parts, wanted, &Schema::name);
  return type == JsonType::object && found != parts.end() ? &*found : nullptr;
}

std::string to_json(const Schema& schema) {
  std::string json = fmt::format(R"({{"type":"{}")", name_of(schema.type));
  if (!schema.description.empty()) json += R"(,"description":)" + json_string(schema.description);
  std::vector<std::string> names;
  if (schema.type == JsonType::object) {
    std::vector<std::string> properties;
    properties.reserve(schema.parts.size());
    for (const Schema& part : schema.parts) {
      properties.push_back(names.emplace_back(json_string(part.name)) + ':' + to_json(part));
    }
    json += fmt::format(R"(,"properties":{{{}}},"required":[{}],"additionalProperties":false)",
                        fmt::join(properties, ","), fmt::join(names, ","));
  } else if (schema.type == JsonType::array) {
    json += R"(,"items":)" + to_json(schema.parts.front());
  } else if (!schema.choices.empty()) {
    std::ranges::transform(schema.choices, std::back_inserter(names), json_string);
    json += fmt::format(R"(,"enum":[{}])", fmt::join(names, ","));
  }
  if (const std::optional<Keys> keys = bound_keys(schema.type)) {
    if (schema.least) json += fmt::format(R"(,"{}":{})", keys->first, *schema.least);
    if (schema.most) json += fmt::format(R"(,"{}":{})", keys->second, *schema.most);
  }
  return json + '}';
}

}  // namespace tracemill
