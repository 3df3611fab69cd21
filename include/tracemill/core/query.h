#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tracemill/core/digest.h"
#include "tracemill/core/enum_names.h"
#include "tracemill/core/lineage.h"

namespace tracemill {

// Anything but `ok` sets the row aside before it costs a trace.
enum class QueryStatus : std::uint8_t {
  ok,
  no_question,
  no_reference,
  duplicate,
  cut_short,  // The source ended the question with an ellipsis.
  too_short,
  too_long,
  contaminated,
  no_response,
  // From `screen.model`.
  off_topic,  // The reference does not answer the question.
  unsafe_reference,
  needs_context,  // Such as a picture or an earlier visit.
  unscreened,     // The call gave no verdict.
  // Of an evolved question.
  similar,
  refusal,
  echo,
  other_language,
  rejected,
  unverified,
  unusable,      // A role's reply did not fit its schema.
  call_refused,  // This and the next are errors, which the next run repeats.
  call_failed,
};
BOOST_DESCRIBE_ENUM(QueryStatus, ok, no_question, no_reference, duplicate, cut_short, too_short,
                    too_long, contaminated, no_response, off_topic, unsafe_reference, needs_context,
                    unscreened, similar, refusal, echo, other_language, rejected, unverified,
                    unusable, call_refused, call_failed)

inline constexpr std::size_t max_id_bytes = 256;
inline constexpr std::size_t max_traces = 1024;

// A trace that the corpus brings. Its two texts are read as those of a Reply are.
struct SuppliedResponse {
  std::string reasoning;
  std::string content;
  std::vector<std::uint32_t> step_ends;  // If the corpus has cut the reasoning into steps.
  std::string context;                   // For {{ context }}, if the corpus has its own.
};

// One row of the corpus, or a question evolved from one. All text is valid UTF-8.
struct Query {
  std::string id;                // The corpus's own, or else made from the question.
  std::uint64_t source_row = 0;  // From 0, counting through all files.
  QueryStatus status = QueryStatus::ok;
  std::string question;
  std::string reference;
  std::map<std::string, std::string> carried;  // Fields passed on to filters and exports.
  std::vector<SuppliedResponse> responses;
  std::optional<Lineage> lineage;
};

// Of all its text.
std::size_t bytes_in(const Query& query);

// The key under which the store holds it as a reply.
Digest reply_key_of(const SuppliedResponse& response);

// Of the question and any supplied responses. A query's replies are stored under it, and no two
// usable rows have the same, so no two ranks ever buy the same reply.
Digest subject_of(const Query& query);

// The same, had the question been `wording`.
Digest subject_of(const Query& query, std::string_view wording);

}  // namespace tracemill
