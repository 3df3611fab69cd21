#pragma once

#include <cstdint>

#include "tracemill/core/outcome.h"

namespace tracemill {

// The numbers by which traces are filtered and ranked.
enum class Score : std::uint8_t {
  tokens,
  characters,
  reward,
  f1,
  precision,
  recall,
  wrong_steps,
  steps,
  quorum_mean,
};
BOOST_DESCRIBE_ENUM(Score, tokens, characters, reward, f1, precision, recall, wrong_steps, steps,
                    quorum_mean)

// Which steps count towards precision.
enum class PrecisionReading : std::uint8_t { not_wrong, correct };
BOOST_DESCRIBE_ENUM(PrecisionReading, not_wrong, correct)

enum class Vote : std::uint8_t { mean, majority };
BOOST_DESCRIBE_ENUM(Vote, mean, majority)

enum class QuorumClass : std::uint8_t { none, good, bad, no_quorum };
BOOST_DESCRIBE_ENUM(QuorumClass, none, good, bad, no_quorum)

// How verdicts and ratings become scores. None of it reaches a model, so all of it can change
// after a run.
struct Scoring {
  PrecisionReading precision = PrecisionReading::not_wrong;
  Vote vote = Vote::mean;
  double threshold = 3.5;

  // NaN where the trace has no such score.
  double value(Score score, const Trace& trace) const;
  QuorumClass quorum(const Trace& trace) const;
};

Stage stage_of(Score score);

// How many experts gave a readable rating.
int votes_of(const Trace& trace);

}  // namespace tracemill
