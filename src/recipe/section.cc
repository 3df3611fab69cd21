#include "section.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "tracemill/core/error.h"
#include "tracemill/text/spelling.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

std::string describe(Range range) {
  if (range.lowest == Range{}.lowest) return "";
  if (range.highest == Range{}.highest) return fmt::format(" of at least {}", range.lowest);
  return fmt::format(" from {} to {}", range.lowest, range.highest);
}

}  // namespace

std::string absolute_path(const Value& value) {
  const char* home = std::getenv("HOME");
  if (home != nullptr && value.text.starts_with("~/")) return home + value.text.substr(1);
  return std::filesystem::path(value.folder) / value.text;
}

Section::Section(const Value& value, std::string prefix)
    : value_(value), prefix_(std::move(prefix)) {
  if (value.kind == Value::Kind::map || value.kind == Value::Kind::null) return;
  throw bad_input("{}: {} must be a map of keys to values{}", value.place,
                  prefix_.empty() ? "a recipe" : '`' + prefix_.substr(0, prefix_.size() - 1) + '`',
                  lookalike_hint(value.text));
}

const Value* Section::lookup(std::string_view key) {
  known_.emplace_back(key);
  const Value* value = value_.find(key);
  return value != nullptr && value->kind != Value::Kind::null ? value : nullptr;
}

const Value* Section::scalar(std::string_view key) {
  const Value* value = lookup(key);
  if (value == nullptr || value->kind == Value::Kind::scalar) return value;
  complain(key, "must be a single value");
  return nullptr;
}

std::vector<const Value*> Section::items(std::string_view key) {
  const Value* value = lookup(key);
  if (value == nullptr) return {};
  if (value->kind != Value::Kind::list) return {value};
  std::vector<const Value*> items;
  items.reserve(value->children.size());
  for (const Value& item : value->children) items.push_back(&item);
  return items;
}

bool Section::has(std::string_view key) { return lookup(key) != nullptr; }

bool Section::is_map(std::string_view key) const {
  const Value* value = value_.find(key);
  return value != nullptr && value->kind == Value::Kind::map;
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> keys;
  keys.reserve(value_.children.size());
  for (const Value& field : value_.children) keys.push_back(field.key);
  return keys;
}

Section& Section::section(std::string_view key) {
  const Value absent{.key = std::string(key), .place = value_.place};
  const Value* value = lookup(key);
  resolved_.at(key);
  return children_.emplace_back(value != nullptr ? *value : absent,
                                fmt::format("{}{}.", prefix_, key));
}

std::vector<Section*> Section::sections(std::string_view key, std::string_view short_key) {
  std::vector<Section*> sections;
  for (const Value* item : items(key)) {
    Value map = *item;
    if (item->kind == Value::Kind::scalar) {
      map.key = short_key;
      map = {.kind = Value::Kind::map, .children = {map}, .place = item->place};
    }
    map.key = key;
    sections.push_back(&children_.emplace_back(map, fmt::format("{}{}.", prefix_, key)));
    sections.back()->in_list_ = true;
    resolved_.at(key).kind = Value::Kind::list;
  }
  return sections;
}

std::string Section::text(std::string_view key, std::string_view fallback) {
  const Value* value = scalar(key);
  std::string text(value != nullptr ? value->text : fallback);
  if (!text.empty()) resolve(key, text);
  return text;
}

std::string Section::required_text(std::string_view key) {
  std::string value = text(key);
  if (value.empty()) complain(key, "is missing");
  return value;
}

std::string Section::path(std::string_view key) {
  const Value* value = scalar(key);
  if (value == nullptr || value->text.empty()) return "";
  resolve(key, absolute_path(*value));
  return absolute_path(*value);
}

std::vector<std::string> Section::texts(std::string_view key, std::vector<std::string> fallback) {
  if (value_.find(key) != nullptr) fallback.clear();
  for (const Value* item : items(key)) {
    if (item->kind != Value::Kind::scalar) complain(key, "must be a list of single values");
    if (item->text.empty()) complain(key, "has an empty value");
    fallback.push_back(item->text);
  }
  resolve(key, fallback);
  return fallback;
}

std::vector<std::string> Section::paths(std::string_view key) {
  std::vector<std::string> paths = texts(key);
  std::ranges::transform(items(key), paths.begin(),
                         [](auto* item) { return absolute_path(*item); });
  resolve(key, paths);
  return paths;
}

bool Section::flag(std::string_view key, bool fallback) {
  const std::string word = text(key, fallback ? "true" : "false");
  const std::optional<bool> truth = truth_of(word);
  if (!truth) complain(key, fmt::format("must be true or false, not `{}`", excerpt(word, 40)));
  return truth.value_or(fallback);
}

std::optional<double> Section::optional_number(std::string_view key, std::optional<double> fallback,
                                               Range range) {
  const Value* value = scalar(key);
  if (value == nullptr && value_.find(key) != nullptr) {
    resolved_.at(key);
    return std::nullopt;
  }
  if (value != nullptr) {
    fallback = number_of(value->text);
    if (!fallback || *fallback < range.lowest || *fallback > range.highest) {
      complain(key, fmt::format("must be a number{}, not `{}`", describe(range),
                                excerpt(value->text, 40)));
      return std::nullopt;
    }
  }
  if (fallback) resolve(key, fmt::to_string(*fallback));
  return fallback;
}

double Section::number(std::string_view key, double fallback, Range range) {
  return optional_number(key, fallback, range).value_or(fallback);
}

std::uint32_t Section::count(std::string_view key, std::size_t fallback, Range range) {
  const double value = number(key, static_cast<double>(fallback), range);
  if (value != std::floor(value)) complain(key, "must be a whole number");
  return static_cast<std::uint32_t>(value);
}

std::string Section::json(std::string_view key) {
  const Value* value = lookup(key);
  if (value == nullptr) return "";
  if (value->kind != Value::Kind::map) complain(key, "must be a map");
  // A second choice would be woven into the first one's stream.
  for (const std::string_view ours : {"messages", "n", "stream"}) {
    if (value->find(ours) != nullptr) complain(key, fmt::format("cannot set `{}`", ours));
  }
  resolved_.at(key) = *value;
  return value->children.empty() ? "" : to_json(*value);
}

std::size_t Section::index_of(std::string_view key, std::string_view word,
                              std::span<const std::string_view> names) {
  // Folding lets `vllm-classify` and `True` match.
  const auto found = std::ranges::find(names, fold(word), fold);
  if (found != names.end()) return found - names.begin();
  complain(key, fmt::format("cannot be `{}`; the choices are {}", excerpt(word, 40),
                            fmt::join(names, ", ")));
  return 0;
}

void Section::resolve(std::string_view key, std::string text) {
  Value& value = resolved_.at(key);
  value.kind = Value::Kind::scalar;
  value.text = std::move(text);
}

void Section::resolve(std::string_view key, const std::vector<std::string>& texts) {
  if (texts.empty() && value_.find(key) == nullptr) return;
  Value& list = resolved_.at(key);
  list.kind = Value::Kind::list;
  list.children.clear();
  for (const std::string& text : texts) {
    list.children.push_back({.kind = Value::Kind::scalar, .text = text});
  }
}

void Section::complain(std::string_view key, std::string_view fault) {
  if (!complaint_.empty()) return;
  const Value* value = value_.find(key);
  complaint_ = fmt::format("{}: `{}{}` {}", value != nullptr ? value->place : value_.place, prefix_,
                           key, fault);
}

void Section::check() const {
  check_keys();
  check_values();
}

void Section::check_keys() const {
  const std::vector<std::string_view> known(known_.begin(), known_.end());
  for (const Value& field : value_.children) {
    if (std::ranges::find(known, field.key) != known.end()) continue;
    throw bad_input("{}: unknown key `{}{}`; the nearest known key is `{}`{}", field.place, prefix_,
                    excerpt(field.key, 60), nearest(field.key, known), lookalike_hint(field.key));
  }
  for (const Section& child : children_) child.check_keys();
}

void Section::check_values() const {
  if (!complaint_.empty()) throw bad_input("{}", complaint_);
  for (const Section& child : children_) child.check_values();
}

Value Section::resolved() const {
  Value map = resolved_;
  map.key = value_.key;
  for (const Section& child : children_) {
    Value& slot = map.at(child.value_.key);
    (child.in_list_ ? slot.children.emplace_back() : slot) = child.resolved();
  }
  return map;
}

}  // namespace tracemill
