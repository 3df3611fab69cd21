#include <algorithm>
#include <boost/json/value_from.hpp>
#include <unordered_map>

#include "query_group.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

constexpr std::size_t most_bins = 20;
constexpr std::size_t most_fields = 20;
constexpr std::size_t values_followed = 5000;
constexpr std::size_t values_shown = 25;
constexpr std::size_t longest_value = 60;

// A field may have a value for each row, so only the first values met are told apart.
class Field {
 public:
  explicit Field(std::string name) : name_(std::move(name)) {}

  void add(const Entry& entry, const QueryGroup& query) {
    const auto found = entry.carried.find(name_);
    const std::string_view value =
        found != entry.carried.end() ? found->second : std::string_view();
    const std::uint64_t key = digest_of(value).low;
    auto group = groups_.find(key);
    if (group == groups_.end() && groups_.size() < values_followed) {
      group = groups_.emplace(key, QueryGroup{excerpt(value, longest_value)}).first;
    }
    (group != groups_.end() ? group->second : rest_).add(query);
  }

  json::value to_json() const {
    std::vector<QueryGroup> groups;
    groups.reserve(groups_.size());
    for (const auto& [key, group] : groups_) groups.push_back(group);
    std::ranges::sort(groups, [](const QueryGroup& a, const QueryGroup& b) {
      return std::tie(b.queries, a.name) < std::tie(a.queries, b.name);
    });
    json::array shown;
    QueryGroup rest = rest_;
    for (const QueryGroup& group : groups) {
      if (shown.size() < values_shown) {
        shown.push_back(group.to_json());
      } else {
        rest.add(group);
      }
    }
    return {{"name", name_}, {"values", std::move(shown)}, {"rest", rest.to_json()}};
  }

 private:
  std::string name_;
  std::unordered_map<std::uint64_t, QueryGroup> groups_;
  QueryGroup rest_;
};

class PassRates final : public PagePart {
 public:
  PassRates(const Recipe& recipe, Preview preview) : bins_(2) {
    for (const Row& row : preview) {
      bins_.resize(std::clamp(row.outcome->traces.size() + 1, bins_.size(), most_bins + 1));
    }
    for (const std::string& field : recipe.corpus.carry) {
      if (fields_.size() < most_fields) fields_.emplace_back(field);
    }
  }

  void add(const Decided& query) override {
    if (query.traces.empty()) return;
    const QueryGroup group = QueryGroup::of(query);
    if (group.rated > 0) {
      ++bins_.at(std::lround(query.pass_rate * static_cast<double>(bins_.size() - 1)));
    }
    for (Field& field : fields_) field.add(query.row.entry, group);
  }

  json::value to_json() const override {
    json::array fields;
    for (const Field& field : fields_) fields.push_back(field.to_json());
    return {{"queries", json::value_from(bins_)}, {"fields", std::move(fields)}};
  }

 private:
  std::vector<std::uint64_t> bins_;  // At equal steps from none passing to all.
  std::vector<Field> fields_;
};

}  // namespace

std::unique_ptr<PagePart> pass_rates_part(const Selection& selection, Preview preview) {
  return std::make_unique<PassRates>(selection.recipe(), preview);
}

}  // namespace tracemill
