// Makes a large finished run out of a small simulated one, in far less time than its calls would
// take: the corpus's later rows get copies of the first rows' outcomes and kept traces.

#include <algorithm>
#include <iostream>

#include "tracemill/cluster/intake.h"
#include "tracemill/cluster/picker.h"
#include "tracemill/core/error.h"
#include "tracemill/reduce/reduce.h"
#include "tracemill/store/access.h"

namespace tracemill {
namespace {

struct Original {
  Outcome outcome;
  std::vector<KeyedReply> kept;
};

std::vector<Original> originals_in(const Store& store, const Digest& method, const Rule& rule) {
  std::vector<Original> originals;
  store.scan(0, store.extent().rows, method, [&](Row& row) {
    if (!row.outcome) return true;
    Original& original = originals.emplace_back(Original{.outcome = std::move(*row.outcome)});
    std::vector<Trace>& traces = original.outcome.traces;
    const std::vector<std::size_t> kept = rule.leaders(traces);
    for (std::size_t sample = 0; sample < traces.size(); ++sample) {
      Digest& key = traces[sample].reply;
      if (std::ranges::count(kept, sample) > 0) {
        original.kept.push_back({key, store.reply(row.entry.question, key)});
      } else {
        key = {};  // It has no text, so that the report does not look for any.
      }
    }
    return true;
  });
  if (originals.empty()) throw bad_input("the run has no finished query to copy");
  return originals;
}

void fill(const std::filesystem::path& run_directory, std::uint64_t rows) {
  Ownership ownership(run_directory);
  Store& store = ownership.store();
  const std::optional<Manifest> manifest = store.manifest();
  if (!manifest || !manifest->simulated) throw bad_input("only a simulated run can be filled");
  const Recipe recipe = stored_recipe(store, {});
  const auto originals = originals_in(store, manifest->method, Rule(recipe.filter, recipe.scoring));

  const Picker picker(store, recipe, manifest->method);
  Intake intake(recipe, {.limit = rows});
  Position position = 0;
  for (Chunk chunk; !chunk.is_last;) {
    chunk = intake.read();
    store.put_rows(position, chunk.queries, chunk.is_last);
    std::vector<StoredReply> replies;
    std::vector<StoredOutcome> outcomes;
    for (const Query& query : chunk.queries) {
      const Entry entry = entry_of(query);
      const Original& original = originals[position % originals.size()];
      for (const KeyedReply& reply : original.kept) replies.push_back({entry.question, reply});
      outcomes.push_back({position++, original.outcome, picker.receipt_for(original.outcome)});
      outcomes.back().outcome.stamp = stamp_of(entry, manifest->method);
    }
    store.put_results(replies, outcomes);
  }
  store.empty_log();  // As a run does when it ends or drains.
}

}  // namespace
}  // namespace tracemill

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() != 2) throw tracemill::bad_input("usage: tracemill-fill DIR ROWS");
    tracemill::fill(words[0], std::stoull(words[1]));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "tracemill-fill: " << error.what() << '\n';
    return static_cast<int>(tracemill::status_of(error));
  }
}
