#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tracemill/core/outcome.h"

namespace tracemill {

// One thing that the judge is asked to fill in.
struct JudgeForm {
  std::string schema;

  // Checks a reply against the schema, since not every server enforces one, and only if it holds
  // throughout writes it to where the form was pointed.
  std::function<bool(std::string_view reply)> read;
};

// The targets must outlive the forms. Steps and pieces are numbered from 1.
JudgeForm partition_form(std::size_t pieces, std::size_t max_steps,
                         std::vector<std::size_t>& starts);
JudgeForm key_steps_form(std::span<Step> steps);
JudgeForm verdicts_form(Judgement& judgement);
JudgeForm one_step_form(Step& step);
JudgeForm final_answer_form(Judgement& judgement);
JudgeForm screen_form(QueryStatus& status);

}  // namespace tracemill
