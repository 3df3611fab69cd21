#pragma once

#include <functional>

#include "section.h"
#include "tracemill/recipe/recipe.h"

namespace tracemill {

ModelSpec read_model(Section& section, std::string name);

// Defaults and limits follow from the stages that `recipe` already has.
Filter read_filter(Section& section, const Recipe& recipe);

Schema read_schema(Section& section);

// Reads a role's model and sampling from its section.
using ReadCall = std::function<Call(Section&)>;

Team read_team(Section& section, const ReadCall& read_call);
EvolveSpec read_evolve(Section& section, const ReadCall& read_role_call, bool has_reasoner);

// Puts the file that `evolve.team` names in place of its name. The resolved recipe then holds the
// team, so neither other ranks nor later commands need the file.
void include_team_file(Value& recipe);

}  // namespace tracemill
