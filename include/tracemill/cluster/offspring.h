#pragma once

#include <span>
#include <vector>

#include "tracemill/corpus/screen.h"
#include "tracemill/recipe/recipe.h"
#include "tracemill/store/store.h"
#include "tracemill/text/rouge.h"

namespace tracemill {

// Turns candidates into rows, by the rules that need the whole pool. It takes families in corpus
// order, so what it accepts depends on neither ranks nor timing.
class Offspring {
 public:
  struct Family {
    Position source = 0;
    std::uint32_t accepted = 0;
  };

  struct Sifted {
    std::vector<Query> rows;  // Dropped ones too.
    std::vector<Family> families;
    Position end = 0;  // Where to go on.
  };

  // Reads the benchmarks.
  explicit Offspring(const Recipe& recipe);

  // The whole corpus goes in before the first family.
  void add_to_pool(std::span<const Query> corpus);

  // A row for each candidate. Those that are `ok` join the pool.
  std::vector<Query> admit(const Row& source);

  // Corpus rows from `begin`, all of which must have their outcomes saved. It stops early to keep
  // the call short.
  Sifted sift(const Store& store, const Digest& method, Position begin, Position end);

 private:
  QueryStatus eliminate(const Query& query);

  Screen screen_;
  RougeIndex pool_;
};

// Ends the run's rows after the first `families` corpus rows and their descendants.
void keep_families(Store& store, Position families, Position corpus_rows, Position rows);

}  // namespace tracemill
