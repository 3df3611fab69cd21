#pragma once

#include <string>

#include "tracemill/stages/inquiry.h"

namespace tracemill {

// A trace, with its text for as long as it is being scored.
struct Draft {
  Trace trace;
  std::string reasoning;
  std::string answer;
  const SuppliedResponse* supplied = nullptr;
};

// Asks `screen.model` whether the query is worth its traces.
Task<Screening> screen_query(Inquiry& inquiry);

// Has the team derive a corpus row's descendants, in every round, and appends them depth first.
// They depend on no other row's, so the rounds need no barrier between them.
Task<> evolve(Inquiry& inquiry, std::vector<Candidate>& candidates);

// Has the reasoner write the trace, unless the corpus supplies it. Its request carries `turn`.
// Leaves each score that the recipe asks for `skipped`, if the trace is fit to be scored.
Task<> generate(Inquiry& inquiry, Draft& draft, std::uint32_t sample, std::uint32_t turn = 0);

// Each fills in its part of `draft.trace`, and returns that part's status.
Task<ScoreStatus> score_reward(Inquiry& inquiry, Draft& draft);
Task<ScoreStatus> score_quorum(Inquiry& inquiry, Draft& draft);
Task<ScoreStatus> score_steps(Inquiry& inquiry, Draft& draft);

// `prompt` filled in with the question and the draft.
std::string sample_prompt(const Template& prompt, const Query& query, const Draft& draft);

}  // namespace tracemill
