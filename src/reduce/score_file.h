#pragma once

#include "table.h"
#include "tracemill/reduce/selection.h"

namespace tracemill {

// Writes scores.h5 a query at a time.
class ScoreFile {
 public:
  ScoreFile(const std::filesystem::path& path, const Selection& selection);

  void add(const Decided& query);
  void close() { file_.close(); }

 private:
  struct TraceRow {
    const Trace& trace;
    std::int32_t sample;
    Rule::Reason reason;
    std::int64_t first_step;
    std::span<const Step> steps;  // None unless they were judged.
  };

  void declare_queries(const Selection& selection);
  void declare_lineage();
  void declare_carried(const Selection& selection);
  void declare_traces(const Selection& selection);
  void declare_scores(const Scoring& scoring);
  void declare_steps();
  void declare_experts(const std::vector<Expert>& experts);
  void add_ratings(const Trace& trace);

  hdf5::File file_;
  hdf5::Table<Decided> queries_{file_, "queries"};
  hdf5::Table<TraceRow> traces_{file_, "traces"};
  hdf5::Table<Step> steps_{file_, "steps"};
  std::size_t experts_;
  hdf5::Column& ratings_;
  std::vector<TraceRow> rows_;
};

}  // namespace tracemill
