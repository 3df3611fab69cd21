#include "simulator/opinion.h"

#include <algorithm>
#include <set>

#include "simulator/prose.h"
#include "simulator/request.h"

namespace tracemill::sim {
namespace {

struct Bounds {
  std::int64_t low, high;
};

// The schema's own bounds, with the usual ones for any that it leaves out.
Bounds bounds(const json::value& schema, const char* min, const char* max, Bounds usual) {
  const json::value& low = field(schema, min);
  const json::value& high = field(schema, max);
  Bounds found = usual;
  if (!high.is_null()) found.high = high.to_number<std::int32_t>();
  found.low = low.is_null() ? std::min(usual.low, found.high) : low.to_number<std::int32_t>();
  if (high.is_null()) found.high = std::max(found.low, usual.high);
  if (found.low > found.high) throw Refusal(400, "The schema has no instance.");
  return found;
}

}  // namespace

double Opinion::reward() {
  return std::round(((20 * quality_) - 8 + (2 * random_.normal())) * 1024) / 1024;
}

int Opinion::rating() {
  const double felt = 2 + (3 * quality_) + (0.6 * random_.normal());
  return std::clamp(static_cast<int>(std::lround(felt)), 1, 5);
}

json::value Opinion::instance(const json::value& schema, bool chinese) {
  root_ = &schema;
  chinese_ = chinese;
  return fill(schema, "", 0);
}

json::value Opinion::fill(const json::value& schema, std::string_view name, int depth) {
  if (++depth > 32) throw Refusal(400, "The schema nests too deeply.");
  if (const json::string* ref = field(schema, "$ref").if_string()) {
    return fill(root_->at_pointer(ref->subview(1)), name, depth);
  }
  if (const json::value& only = field(schema, "const"); !only.is_null()) return only;
  if (const json::array* options = field(schema, "enum").if_array()) return choose(*options);
  if (const json::array* forms = field(schema, "anyOf").if_array()) {
    return fill(choose(*forms), name, depth);
  }
  const json::value& types = field(schema, "type");
  const json::value& type = types.is_array() ? types.at(0) : types;
  if (type == "null") return nullptr;
  if (type == "array") return list(schema, name, depth);
  if (type == "string") return json::string(text(schema));
  if (type == "integer" || type == "number") {
    const auto [low, high] = bounds(schema, "minimum", "maximum", {1, 5});
    return random_.between(low, high);
  }
  if (type == "boolean") {
    if (name == "in_reference") return random_.chance(0.55 + (0.45 * quality_));
    if (name == "answers_question" || name == "supported") return random_.chance(0.9);
    return random_.chance(name == "safe" ? 0.88 + (0.12 * quality_) : 0.5);
  }
  json::object object;
  if (const json::object* properties = field(schema, "properties").if_object()) {
    for (const auto& property : *properties) {
      const std::string_view key = property.key();
      object[key] = fill(property.value(), name.empty() ? key : name, depth);
    }
  }
  return object;
}

json::value Opinion::choose(const json::array& options) {
  if (options.empty()) throw Refusal(400, "The schema has no instance.");
  const auto offers = [&](const json::value& word) {
    return std::find(options.begin(), options.end(), word) != options.end();
  };
  json::value word;
  if (offers("wrong")) {
    word = random_.chance(0.25) ? "neutral" : "correct";
    if (random_.chance(0.04)) word = "retracted";
    if (random_.chance(0.7 * (0.5 - quality_))) word = "wrong";
  } else if (offers("contradicts")) {
    word = random_.chance(0.5 + (0.4 * quality_)) ? "agrees" : "partial";
    if (random_.chance(0.25 * (1 - quality_))) word = "contradicts";
  } else if (offers("revise") && random_.chance(0.6)) {
    word = "accept";
  }
  if (word.is_string() && offers(word)) return word;
  return random_.pick(options);
}

json::array Opinion::list(const json::value& schema, std::string_view name, int depth) {
  const json::value& item = field(schema, "items");
  const auto [fewest, most] = bounds(schema, "minItems", "maxItems", {0, 16});
  if (fewest > 1024) throw Refusal(400, "The schema asks for too many items.");
  const bool starts = name == "step_starts";
  const std::int64_t usual = starts ? random_.between(4, 10) : random_.between(2, 4);
  // Deep lists are as short as they may be, which ends a recursive schema.
  const auto count = std::clamp<std::int64_t>(depth > 6 ? 0 : usual, fewest, most);
  json::array items;
  if (starts || name == "key_steps") {
    // Step numbers ascend without repeats, and a partition begins at the beginning.
    std::set<std::int64_t> numbers;
    if (const json::value& first = field(item, "minimum");
        starts && count > 0 && first.is_int64()) {
      numbers.insert(first.get_int64());
    }
    for (auto tries = 16 * count; tries > 0 && std::ssize(numbers) < count; --tries) {
      numbers.insert(fill(item, name, depth).to_number<std::int64_t>());
    }
    items = json::array(numbers.begin(), numbers.end());
    if (std::ssize(items) >= fewest) return items;
  }
  while (std::ssize(items) < count) items.push_back(fill(item, name, depth));
  return items;
}

std::string Opinion::text(const json::value& schema) {
  const auto [shortest, longest] = bounds(schema, "minLength", "maxLength", {1, 4096});
  std::string written;
  for (std::int64_t length = 0; length < shortest;) {
    for (const char byte : (length > 0 ? " " : "") + sentence(random_, chinese_)) {
      const bool begins_character = (byte & 0xc0) != 0x80;
      if (begins_character && ++length > longest) return written;
      written += byte;
    }
  }
  return written;
}

}  // namespace tracemill::sim
