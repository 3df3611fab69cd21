#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "tracemill/core/outcome.h"

namespace tracemill {

// Watches the share of each stage's replies that give no score, over the latest queries. It takes
// them in the order that they began, since those that fail tend to finish first.
class UnusableGauge {
 public:
  explicit UnusableGauge(double limit) : limit_(limit) {}

  void begin(std::uint64_t query);

  // Ignores a query that did not begin.
  void finish(std::uint64_t query, const Outcome& outcome, const ByStage<std::string>& trouble);

  // The figures and an example, if a stage is over the limit by more than chance explains.
  std::optional<std::string> alarm() const { return complaint(true); }

  // The same with no allowance for chance, for the end of a run too short to raise the alarm.
  std::optional<std::string> warning() const { return complaint(false); }

 private:
  struct Count {
    double replies = 0;
    double unusable = 0;
  };

  static Count count(const Outcome& outcome, Stage stage);
  void add(const ByStage<Count>& counts);
  std::optional<std::string> complaint(bool must_be_sure) const;

  double limit_;
  std::deque<std::uint64_t> begun_;
  std::map<std::uint64_t, std::optional<ByStage<Count>>> unsettled_;
  ByStage<std::deque<Count>> latest_;  // One a query.
  ByStage<std::string> example_;
};

}  // namespace tracemill
