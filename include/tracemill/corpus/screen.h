#pragma once

#include <memory>

#include "tracemill/core/query.h"
#include "tracemill/recipe/corpus_spec.h"

namespace tracemill {

// Decides which queries are worth a request, without a model.
class Screen {
 public:
  // Reads the benchmarks.
  Screen(const ScreenSpec& spec, const CorpusSpec& corpus);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // The first reason to set the query aside, or `ok`. Only a query that is `ok` claims its
  // question, with any supplied responses, and makes later ones duplicates.
  QueryStatus admit(const Query& query);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tracemill
