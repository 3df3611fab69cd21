#pragma once

#include <limits>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tracemill/core/enum_names.h"
#include "value.h"

namespace tracemill {

std::string absolute_path(const Value& value);

struct Range {
  double lowest = -std::numeric_limits<double>::max();
  double highest = std::numeric_limits<double>::max();
};

// Reads typed values from one map of a recipe. Asking for a key is what makes it known, and what
// puts it, with its default, in the resolved recipe.
//
// Faults wait for check(), since a misspelt key explains a missing one better than the reverse.
class Section {
 public:
  explicit Section(const Value& value, std::string prefix = "");

  bool has(std::string_view key);  // Present and not null.
  bool is_map(std::string_view key) const;
  std::vector<std::string> keys() const;

  // An absent section reads as an empty one.
  Section& section(std::string_view key);

  // A list of maps, where a plain item stands for {short_key: item}.
  std::vector<Section*> sections(std::string_view key, std::string_view short_key);

  std::string text(std::string_view key, std::string_view fallback = "");
  std::string required_text(std::string_view key);
  std::string path(std::string_view key);

  // One value stands for a list of one.
  std::vector<std::string> texts(std::string_view key, std::vector<std::string> fallback = {});
  std::vector<std::string> paths(std::string_view key);

  bool flag(std::string_view key, bool fallback);
  double number(std::string_view key, double fallback, Range range);
  std::uint32_t count(std::string_view key, std::size_t fallback, Range range = {1, 1e9});

  // An explicit null turns off the fallback.
  std::optional<double> optional_number(std::string_view key, std::optional<double> fallback,
                                        Range range = {});

  // A map to merge into requests, as JSON, or empty.
  std::string json(std::string_view key);

  template <class Enum>
  Enum choice(std::string_view key, Enum fallback) {
    return parse_choice<Enum>(key, text(key, name_of(fallback)));
  }

  // `word` is the value of `key`, or one of its items.
  template <class Enum>
  Enum parse_choice(std::string_view key, std::string_view word) {
    return static_cast<Enum>(index_of(key, word, names_of<Enum>));
  }

  // Records that "`KEY` FAULT".
  void complain(std::string_view key, std::string_view fault);

  // Throws bad input for the first unknown key here or below, or else the first complaint.
  void check() const;

  Value resolved() const;

 private:
  const Value* lookup(std::string_view key);
  const Value* scalar(std::string_view key);
  std::vector<const Value*> items(std::string_view key);
  void resolve(std::string_view key, std::string text);
  void resolve(std::string_view key, const std::vector<std::string>& texts);
  std::size_t index_of(std::string_view key, std::string_view word,
                       std::span<const std::string_view> names);
  void check_keys() const;
  void check_values() const;

  Value value_;
  std::string prefix_;  // "models.qwq."
  bool in_list_ = false;
  std::vector<std::string> known_;
  std::string complaint_;
  Value resolved_;
  std::list<Section> children_;
};

}  // namespace tracemill
