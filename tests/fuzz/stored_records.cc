#include <algorithm>

#include "round_trip.h"
#include "tracemill/core/rule.h"
#include "tracemill/store/records.h"

namespace tracemill {

void fuzz(std::string_view input) {
  decode_and_check<Manifest>(input);
  decode_and_check<Extent>(input);
  decode_and_check<Entry>(input);
  decode_and_check<QueryText>(input);
  decode_and_check<Reply>(input);
  if (const std::optional<Outcome> outcome = decode_and_check<Outcome>(input)) {
    const Rule rule({.require_quorum = true, .rank_by = {{Score::f1}, {Score::reward}}}, {});
    require(std::ranges::count(rule.decide(outcome->traces), Rule::kept) <= 1);
  }
}

}  // namespace tracemill
