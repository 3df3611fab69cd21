#pragma once

#include <optional>
#include <string>

#include "tracemill/reduce/selection.h"

namespace tracemill {

// How a word names a query. One that is no id is a row if it is a number.
enum class Lookup : std::uint8_t { id, row, question };
BOOST_DESCRIBE_ENUM(Lookup, id, row, question)

// Throws bad input, listing some candidates, unless exactly one query fits.
Position find_query(const Store& store, std::string_view word, std::optional<Lookup> only);

struct ShowSpec {
  std::optional<std::size_t> sample;  // Only this trace.
  bool calls = false;                 // With the prompts and replies.
  bool as_json = false;
};

// All that is known of one query. As text it holds no control character but tabs and line feeds.
std::string show_query(const Selection& selection, Position position, const ShowSpec& spec);

}  // namespace tracemill
