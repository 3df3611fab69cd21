#pragma once

#include "part.h"

namespace tracemill {

// How the queries that have something in common fared.
struct QueryGroup {
  std::string name;
  std::uint64_t rows = 0;
  std::uint64_t accepted = 0;  // Not set aside.
  std::uint64_t queries = 0;   // With traces.
  std::uint64_t queries_kept = 0;
  std::uint64_t rated = 0;  // With a pass rate.
  double rate_sum = 0;

  static QueryGroup of(const Decided& query) {
    const bool is_rated = !std::isnan(query.pass_rate);
    return {.rows = 1,
            .accepted = query.row.entry.status == QueryStatus::ok,
            .queries = !query.traces.empty(),
            .queries_kept = !query.kept.empty(),
            .rated = is_rated,
            .rate_sum = is_rated ? query.pass_rate : 0};
  }

  void add(const QueryGroup& other) {
    rows += other.rows;
    accepted += other.accepted;
    queries += other.queries;
    queries_kept += other.queries_kept;
    rated += other.rated;
    rate_sum += other.rate_sum;
  }

  json::value to_json() const {
    return {{"name", name},
            {"rows", rows},
            {"accepted", accepted},
            {"queries", queries},
            {"queries_kept", queries_kept},
            {"pass_rate", number(rate_sum / static_cast<double>(rated))}};
  }
};

}  // namespace tracemill
