#include "tracemill/core/outcome.h"

namespace tracemill {

CallErrors errors_in(const Outcome& outcome) {
  CallErrors errors;
  const auto count = [&]<class Status>(Status status) {
    if (status == Status::failed) ++errors.transient;
    if (status == Status::too_long || status == Status::refused) ++errors.lasting;
  };
  count(outcome.screening.call);
  for (const Trace& trace : outcome.traces) {
    count(trace.status);
    for (const Stage stage : scoring_stages) count(trace.scored[stage]);
  }
  for (const Candidate& candidate : outcome.candidates) {
    if (candidate.status == QueryStatus::call_failed) ++errors.transient;
    if (candidate.status == QueryStatus::call_refused) ++errors.lasting;
  }
  return errors;
}

}  // namespace tracemill
