#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tracemill/recipe/schema.h"

namespace tracemill {

// What one role hands to the next.
struct Document {
  std::string json;  // As its author is shown it again.

  // Plain text, for prompts and for a review's conditions. A list has a line an item.
  std::vector<std::pair<std::string, std::string>> fields;

  // The field of this name, or all of them for none.
  std::string text(std::string_view field = "") const;
};

// Nothing unless the reply fits `schema` throughout, since not every server enforces one.
// Properties that it does not name are left out.
std::optional<Document> read_document(std::string_view reply, const Schema& schema);

}  // namespace tracemill
