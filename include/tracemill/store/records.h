#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tracemill/core/outcome.h"
#include "tracemill/core/query.h"

namespace tracemill {

// Of the store and of scores.h5.
inline constexpr std::uint32_t format_version = 1;

// A query's place in the latest run: the corpus in order, and then the evolved questions.
using Position = std::uint64_t;

// What the latest run was asked to do.
struct Manifest {
  std::string recipe;  // Resolved.
  std::map<std::string, std::string> prompts;
  Digest method;
  bool simulated = false;
};

// The corpus questions that evolution shows its writer. They outlast runs that do not evolve.
using ExampleQuestions = std::map<std::string, std::string>;

// How much of the stored corpus belongs to the latest run. Rows beyond are left from earlier ones.
struct Extent {
  Position rows = 0;
  bool is_whole = false;  // The corpus was read to its end, or to --limit, and evolved.
  std::uint32_t longest_id = 1;
};

// All of a query but its text, so that reduce can pass over the corpus without reading that.
struct Entry {
  std::string id;
  std::uint64_t source_row = 0;
  QueryStatus status = QueryStatus::ok;
  Digest question;  // subject_of() the query. Its replies are stored under this.
  Digest text;      // Of that and the reference.
  std::map<std::string, std::string> carried;
  std::optional<Lineage> lineage;

  bool operator==(const Entry&) const = default;
};

// A SuppliedResponse whose text is stored as a reply, to be read as a generated one is.
struct StoredResponse {
  Digest reply;
  std::vector<std::uint32_t> step_ends;
  std::string context;
};

struct QueryText {
  std::string question;
  std::string reference;
  std::vector<StoredResponse> responses;
};

Entry entry_of(const Query& query);

// What an Outcome of this row under this method is stamped with.
inline Digest stamp_of(const Entry& entry, const Digest& method) {
  const Digest stamp = combine(entry.text, method);
  return entry.lineage ? combine(stamp, {}) : stamp;  // Only corpus rows get candidates.
}

// Of round 0 for a row of the corpus.
inline const Lineage& lineage_of(const Entry& entry) {
  static const Lineage none{.round = 0};
  return entry.lineage ? *entry.lineage : none;
}

// The corpus row that a query is, or was evolved from.
inline Position family_of(Position position, const std::optional<Lineage>& lineage) {
  return lineage ? lineage->source : position;
}

struct StoredReply {
  Digest question;
  KeyedReply keyed;
};

// Says that a query needs no more work, so that a resumed run need not read its outcome.
struct Receipt {
  Digest rule;  // Under which `kept` was counted.
  std::uint32_t kept = 0;
};

struct StoredOutcome {
  Position position = 0;
  Outcome outcome;
  std::optional<Receipt> receipt;
};

struct Row {
  Position position = 0;
  Entry entry;
  std::optional<Outcome> outcome;  // Only one that is current.

  Position family() const { return family_of(position, entry.lineage); }
};

}  // namespace tracemill
