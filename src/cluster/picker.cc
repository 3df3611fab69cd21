#include "tracemill/cluster/picker.h"

#include "tracemill/core/codec.h"

namespace tracemill {
namespace {

constexpr Position most_rows_passed = 8192;
constexpr std::size_t batch_bytes = 8 << 20;

Assignment assignment_of(const Store& store, const Row& row, const Digest& method) {
  QueryText text = store.text(row.position);
  Assignment assignment{.position = row.position,
                        .stamp = stamp_of(row.entry, method),
                        .query = {.question = std::move(text.question),
                                  .reference = std::move(text.reference),
                                  .lineage = row.entry.lineage},
                        .replies = store.replies(row.entry.question),
                        .is_retry = row.outcome.has_value()};
  for (StoredResponse& response : text.responses) {
    Reply reply = store.reply(row.entry.question, response.reply);
    assignment.query.responses.push_back({std::move(reply.reasoning), std::move(reply.content),
                                          std::move(response.step_ends),
                                          std::move(response.context)});
    std::erase_if(assignment.replies,
                  [&](const KeyedReply& keyed) { return keyed.key == response.reply; });
  }
  return assignment;
}

std::size_t bytes_in(const Assignment& assignment) {
  std::size_t bytes = bytes_in(assignment.query);
  for (const auto& [key, reply] : assignment.replies) {
    bytes += reply.reasoning.size() + reply.content.size();
  }
  return bytes;
}

}  // namespace

Picker::Picker(const Store& store, const Recipe& recipe, const Digest& method)
    : store_(store),
      method_(method),
      rule_(recipe.filter, recipe.scoring),
      rule_digest_(digest_of({encode(recipe.filter), encode(recipe.scoring)})) {}

std::uint32_t Picker::kept_in(const Outcome& outcome) const {
  return static_cast<std::uint32_t>(rule_.leaders(outcome.traces).size());
}

std::optional<Receipt> Picker::receipt_for(const Outcome& outcome) const {
  const CallErrors errors = errors_in(outcome);
  if (errors.transient + errors.lasting > 0) return std::nullopt;
  return Receipt{rule_digest_, kept_in(outcome)};
}

Picked Picker::pick(Position begin, Position end, std::size_t count) const {
  end = std::min(end, begin + most_rows_passed);
  Picked picked;
  picked.end = store_.skim(
      begin, end, method_, rule_digest_,
      [&](const Row& row, std::uint32_t kept) { picked.passed.push_back({row.family(), kept}); });
  std::vector<Assignment>& assignments = picked.batch.assignments;
  std::size_t bytes = 0;
  store_.scan(picked.end, end, method_, [&](Row& row) {
    picked.end = row.position + 1;
    if (const auto receipt = row.outcome ? receipt_for(*row.outcome) : std::nullopt) {
      picked.passed.push_back({row.family(), receipt->kept});
    } else if (row.outcome || row.entry.status == QueryStatus::ok) {
      bytes += bytes_in(assignments.emplace_back(assignment_of(store_, row, method_)));
    }
    return assignments.size() < count && bytes < batch_bytes;
  });
  if (picked.end <= begin) throw failure("the store is damaged: it lacks row {}", begin);
  return picked;
}

}  // namespace tracemill
