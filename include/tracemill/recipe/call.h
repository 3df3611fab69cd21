#pragma once

#include <string>

#include "tracemill/core/request.h"

namespace tracemill {

// A model, by its name in the recipe, and how a stage asks it.
struct Call {
  std::string model;
  Sampling sampling;
};

}  // namespace tracemill
