#pragma once

#include <string>
#include <vector>

#include "tracemill/recipe/recipe.h"

namespace tracemill {

inline const std::string whole_recipe = R"(corpus:
  path: data/*.jsonl
models:
  qwq: {model: Qwen/QwQ-32B, endpoints: ["http://{host}:8000/v1/"]}
  judge: {model: Qwen/Qwen2.5-72B, endpoints: [http://gpu7:8000/v1, http://gpu8:8000/v1]}
  a: {model: expert-a, endpoints: http://gpu9:1}
  b: {model: expert-b, endpoints: http://gpu9:2}
  c: {model: expert-c, endpoints: http://gpu9:3}
  skywork: {model: Skywork, endpoints: http://gpu9:4, api: vllm-classify}
generate:
  model: qwq
reward: {model: skywork}
quorum: {experts: [a, b, c]}
steps: {model: judge}
)";

// A recipe with every stage, changed as by --set.
inline Recipe recipe_with(const std::vector<std::string>& overrides = {}) {
  return parse_recipe(whole_recipe, "/study/recipe.yml", overrides);
}

}  // namespace tracemill
