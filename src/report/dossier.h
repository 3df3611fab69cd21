#pragma once

// A query or a trace with its text, as the page's examples and `show` present it.

#include <boost/json/value.hpp>

#include "tracemill/reduce/selection.h"

namespace tracemill {

// What a name in `dropped_by` or a row's status means, or nothing if the name says it all.
std::string meaning_of(std::string_view reason, const Recipe& recipe);

inline constexpr std::size_t uncut = std::string::npos;

// Marks the place, and splits no character.
std::string cut(std::string_view text, std::size_t limit);

// Each text is cut to about `limit` bytes, the reasoning evenly over its steps.
boost::json::object query_dossier(const Selection& selection, const Row& row, std::size_t limit);
boost::json::object trace_dossier(const Selection& selection, const Row& row, std::size_t sample,
                                  Rule::Reason reason, std::size_t limit);

}  // namespace tracemill
