#include "fuzz.h"
#include "tracemill/core/error.h"
#include "tracemill/recipe/recipe.h"

namespace tracemill {

void fuzz(std::string_view input) {
  Recipe recipe;
  try {
    recipe = parse_recipe(std::string(input), "/study/recipe.yml");
  } catch (const Error& error) {
    require(error.status() == ExitStatus::bad_input);
    return;
  }
  // Every other rank works from the resolved text.
  const Recipe again = parse_recipe(recipe.resolved, "/elsewhere/recipe.yml");
  require(again.resolved == recipe.resolved && again.corpus.paths == recipe.corpus.paths);
  require(again.generate.call.sampling.extra_body == recipe.generate.call.sampling.extra_body);
}

}  // namespace tracemill
