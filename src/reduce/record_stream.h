#pragma once

#include <deque>
#include <future>

#include "record_writer.h"
#include "records.h"

namespace tracemill {

// Makes the rows of queries and writes them in order. Their text lies scattered over the store,
// so several threads read it at once.
class RecordStream {
 public:
  // All three must outlive it.
  RecordStream(const Selection& selection, const ExportSpec& spec, RecordWriter& writer)
      : selection_(selection), spec_(spec), writer_(writer) {}

  void add(const Decided& query);

  // Writes what is left, and returns the number of rows.
  std::uint64_t finish();

 private:
  void start_batch();
  void write_oldest();

  const Selection& selection_;
  const ExportSpec& spec_;
  RecordWriter& writer_;
  std::vector<RecordPlan> batch_;
  std::deque<std::future<std::vector<boost::json::object>>> reading_;
  std::uint64_t rows_ = 0;
};

}  // namespace tracemill
