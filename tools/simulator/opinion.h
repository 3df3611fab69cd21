#pragma once

#include "simulator/random.h"
#include "simulator/scenario.h"

namespace tracemill::sim {

// What a model makes of a trace whose hidden quality is from 0 to 1. The odds are set so that the
// default filter passes about 40% of traces, however many steps they have.
class Opinion {
 public:
  Opinion(double quality, Random& random) : quality_(quality), random_(random) {}

  // A multiple of 1/1024, which survives both decimal text and a 32-bit float unchanged.
  double reward();
  int rating();

  // A valid instance of any schema, in which the judge's fields follow the quality.
  json::value instance(const json::value& schema, bool chinese);

 private:
  // `name` is that of the outermost property, so that it reaches values keyed by step.
  json::value fill(const json::value& schema, std::string_view name, int depth);
  json::value choose(const json::array& options);
  json::array list(const json::value& schema, std::string_view name, int depth);
  std::string text(const json::value& schema);

  double quality_;
  Random& random_;
  const json::value* root_ = nullptr;
  bool chinese_ = false;
};

}  // namespace tracemill::sim
