#include "dossier.h"
#include "query_group.h"
#include "tracemill/core/reservoir.h"

namespace tracemill {
namespace {

constexpr std::size_t examples_a_kind = 3;
constexpr std::size_t text_bytes = 1500;

template <class Key>
json::array groups_json(const std::map<Key, QueryGroup>& groups) {
  json::array listed;
  for (const auto& [key, group] : groups) listed.push_back(group.to_json());
  return listed;
}

class Evolution final : public PagePart {
 public:
  explicit Evolution(const Selection& selection) : selection_(selection) {}

  void add(const Decided& query) override {
    const Row& row = query.row;
    const std::optional<Lineage>& lineage = row.entry.lineage;
    const QueryGroup fate = QueryGroup::of(query);
    if (!lineage) return originals_.add(fate);
    const std::string& made_by = lineage->operator_name;
    by_operator_.try_emplace(made_by, QueryGroup{made_by}).first->second.add(fate);
    QueryGroup& round = by_round_[lineage->round];
    if (round.name.empty()) round.name = "round " + std::to_string(lineage->round);
    round.add(fate);
    if (!lineage->stopped_by.empty()) ++stopped_by_[lineage->stopped_by];
    (row.entry.status == QueryStatus::ok ? accepted_ : dropped_)
        .enter(digest_of(row.entry.id), [&] { return row; });
  }

  json::value to_json() const override {
    json::object stopped_by;
    for (const auto& [role, count] : stopped_by_) stopped_by[role] = count;
    json::array examples;
    for (const Reservoir<Row>* kind : {&accepted_, &dropped_}) {
      for (const Row& row : kind->winners()) examples.push_back(beside_its_parent(row));
    }
    return {{"originals", originals_.to_json()},
            {"rounds", groups_json(by_round_)},
            {"operators", groups_json(by_operator_)},
            {"stopped_by", std::move(stopped_by)},
            {"examples", std::move(examples)}};
  }

 private:
  json::object beside_its_parent(const Row& row) const {
    json::object example = query_dossier(selection_, row, text_bytes);
    example.erase("carried");
    const Position parent = row.entry.lineage->parent_of(row.position);
    example["parent"] = cut(selection_.store().text(parent).question, text_bytes);
    return example;
  }

  const Selection& selection_;
  QueryGroup originals_{"originals"};
  std::map<int, QueryGroup> by_round_;
  std::map<std::string, QueryGroup> by_operator_;
  std::map<std::string, std::uint64_t> stopped_by_;
  Reservoir<Row> accepted_{examples_a_kind};
  Reservoir<Row> dropped_{examples_a_kind};
};

}  // namespace

std::unique_ptr<PagePart> evolution_part(const Selection& selection) {
  return std::make_unique<Evolution>(selection);
}

}  // namespace tracemill
