#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tracemill/recipe/recipe.h"

namespace tracemill {

// The keys that `reduce --set` can change, as "filter.keep", each with its value in YAML.
using Settings = std::map<std::string, std::string>;

Settings settings_of(const Recipe& recipe);

// `text` as one word of a shell command.
std::string shell_word(std::string_view text);

// " --set KEY=VALUE" for each setting that differs from the run's own, which reduce starts from.
std::string set_options(const Settings& wanted, const Settings& stored);

}  // namespace tracemill
