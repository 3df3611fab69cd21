#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tracemill/recipe/call.h"
#include "tracemill/recipe/schema.h"
#include "tracemill/text/template.h"
#include "tracemill/text/unicode.h"

namespace tracemill {

// Of a role, a document or an operator.
inline constexpr std::size_t max_team_name_bytes = 32;

struct Bilingual {
  Template en;
  Template zh;

  const Template& in(Language language) const { return language == Language::zh ? zh : en; }
};

// A document, or one of its fields, as in "draft.question".
struct Part {
  std::string document;
  std::string field;
};

Part part_named(std::string_view dotted);

// The values that fields of a document must all have.
using Condition = std::map<std::string, std::string>;

// Work that is neither accepted nor sent back is rejected.
struct Review {
  Condition accept;
  Condition revise;  // Empty if work is never sent back.
  std::size_t back_to = 0;
  std::uint32_t max_revisions = 0;
  Bilingual feedback;
};

struct Role {
  std::string name;
  Call call;
  std::vector<std::string> reads;
  std::string writes;
  Schema schema;
  Bilingual prompt;
  std::optional<Review> review;
};

struct Operator {
  std::string name;
  Bilingual instruction;
  double weight = 1;
};

// A validated team: what a role reads is there by its turn, every loop is bounded, and a review
// stands between the reference and the dataset.
struct Team {
  std::vector<Operator> operators;
  std::vector<Role> roles;
  Part question;
  Part reference;

  // How many roles at the start give the same result for every question from one corpus row.
  std::size_t shared_roles() const;
};

// The recipe's `evolve` section.
struct EvolveSpec {
  Team team;
  std::uint32_t rounds = 1;
  std::uint32_t children = 1;  // Of each question, in each round.
  std::uint32_t examples = 8;
  double max_similarity = 0.7;
  bool trace_originals = true;

  // Of one corpus row.
  std::uint64_t most_descendants() const;
};

}  // namespace tracemill
