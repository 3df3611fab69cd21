#pragma once

// What a row of each format holds.

#include <boost/json/value.hpp>

#include "picks.h"

namespace tracemill {

// All that one row needs but its text. Unlike a Decided, it outlasts the visit.
struct RecordPlan {
  RecordPlan() = default;
  RecordPlan(const Decided& query, const Pick& picked);

  Position position = 0;
  Entry entry;
  double pass_rate = not_scored;
  Pick pick;
  Rule::Reason reason = Rule::kept;
  Trace trace;
  Trace rejected;  // For a preference pair.
};

// Reads the text that the row holds. Any thread may call it.
boost::json::object record_of(const Selection& selection, Format format, const RecordPlan& plan);

// An accepted evolved question, as a row of a new corpus.
boost::json::object corpus_record(const Selection& selection, const Row& row);

// A row with every field and no empty list, from which a typed file takes its schema.
boost::json::object example_record(const Selection& selection, Format format);

}  // namespace tracemill
