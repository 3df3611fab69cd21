#pragma once

#include "tracemill/cli/arguments.h"
#include "tracemill/core/files.h"
#include "tracemill/recipe/recipe.h"

namespace tracemill {

// The operand RECIPE, and --set.
class RecipeArguments {
 public:
  explicit RecipeArguments(Arguments& arguments) {
    arguments.operand("RECIPE", into(path_));
    arguments.overrides("override a key of the recipe, such as filter.keep=2", overrides_);
  }
  RecipeArguments(const RecipeArguments&) = delete;
  RecipeArguments& operator=(const RecipeArguments&) = delete;

  Recipe read() const { return parse_recipe(read_file(path_, "recipe"), path_, overrides_); }

 private:
  std::filesystem::path path_;
  std::vector<std::string> overrides_;
};

}  // namespace tracemill
