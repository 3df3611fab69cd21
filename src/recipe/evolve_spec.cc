#include <fmt/core.h>

#include <algorithm>

#include "readers.h"
#include "tracemill/core/error.h"
#include "tracemill/core/files.h"

namespace tracemill {
namespace {

// One row's descendants are made on one rank, and travel in one message.
constexpr std::uint64_t most_descendants = 256;

constexpr const char* built_in_team =
#include "built_in_team.inc"
    ;

}  // namespace

void include_team_file(Value& recipe) {
  const Value* evolve = recipe.find("evolve");
  const Value* team = evolve != nullptr ? evolve->find("team") : nullptr;
  if (team == nullptr || team->kind != Value::Kind::scalar) return;
  const std::filesystem::path path = std::filesystem::path(absolute_path(*team)).lexically_normal();
  Value included = parse_yaml(read_file(path, "team file"), path);
  if (included.kind != Value::Kind::map) {
    throw bad_input("{}: a team is a map with `operators`, `roles` and `result`", path.string());
  }
  included.key = "team";
  recipe.at("evolve").at("team") = std::move(included);
}

EvolveSpec read_evolve(Section& section, const ReadCall& read_role_call, bool has_reasoner) {
  EvolveSpec spec;
  spec.rounds = section.count("rounds", spec.rounds, {1, 8});
  spec.children = section.count("children", spec.children, {1, 16});
  if (spec.most_descendants() > most_descendants) {
    section.complain("children",
                     fmt::format("and `rounds` give a row {} descendants; {} is the most",
                                 spec.most_descendants(), most_descendants));
  }
  spec.examples = section.count("examples", spec.examples, {0, 32});
  spec.max_similarity = section.number("max_similarity", spec.max_similarity, {0.5, 1});
  spec.trace_originals = section.flag("trace_originals", has_reasoner);
  if (spec.trace_originals && !has_reasoner) {
    section.complain("trace_originals", "needs the `generate` stage, which the recipe lacks");
  }

  // A section of its own keeps the built-in team out of the resolved recipe.
  Section usual(parse_yaml(built_in_team, "team.yml"));
  spec.team = read_team(section.has("team") ? section.section("team") : usual, read_role_call);

  Section& weights = section.section("operators");
  for (Operator& each : spec.team.operators) {
    each.weight = weights.number(each.name, each.weight, {0, 1e6});
  }
  if (!spec.team.operators.empty() &&
      std::ranges::none_of(spec.team.operators, [](const Operator& o) { return o.weight > 0; })) {
    section.complain("operators", "must give some operator a weight above 0");
  }
  return spec;
}

std::uint64_t EvolveSpec::most_descendants() const {
  std::uint64_t total = 0;
  for (std::uint32_t round = 0; round < rounds; ++round) total = (total + 1) * children;
  return total;
}

}  // namespace tracemill
