#pragma once

#include <map>
#include <string>

#include "tracemill/core/model.h"
#include "tracemill/core/query.h"
#include "tracemill/recipe/prompts.h"
#include "tracemill/recipe/recipe.h"
#include "tracemill/stages/examples.h"

namespace tracemill {

// All that decides what is done with a query.
struct Method {
  Method(Recipe from, const PromptTexts& texts)
      : recipe(std::move(from)),
        prompts(texts),
        examples(texts),
        rule(recipe.filter, recipe.scoring) {}

  Recipe recipe;
  Prompts prompts;
  ExamplePool examples;
  Rule rule;
};

// Changes whenever the same row could get another Outcome. `identities` are by model name.
Digest method_digest(const Recipe& recipe, const PromptTexts& prompts,
                     const std::map<std::string, Digest>& identities);

struct QueryResult {
  Screening screening;
  std::vector<Trace> traces;
  std::vector<Candidate> candidates;
  ByStage<std::string> trouble;  // One reply or error that was of no use, to show the user.
};

// One query's whole story. Its requests carry `order`. The arguments must outlive the task.
Task<QueryResult> run_query(const Method& method, const Models& models, const Query& query,
                            std::uint64_t order);

}  // namespace tracemill
