#pragma once

#include "tracemill/report/plan.h"

namespace tracemill {

// Adds the hours and the split of GPUs to a plan that has its loads, or a note on why not.
void plan_hours(const Attempt& attempt, const PlanSpec& spec, Plan& plan);

}  // namespace tracemill
