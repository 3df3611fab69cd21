#include "tracemill/report/show.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <set>

#include "dossier.h"
#include "dossier_text.h"
#include "part.h"
#include "tracemill/core/error.h"
#include "tracemill/reduce/reduce.h"
#include "tracemill/report/replay.h"

namespace tracemill {
namespace {

json::value call_json(const Exchange& call) {
  const Request& request = call.request;
  json::array messages;
  for (const auto& [role, content] : request.messages) {
    messages.push_back({{"role", role}, {"content", content}});
  }
  json::object described{{"stage", name_of(request.stage)},
                         {"model", call.model},
                         {"seed", request.seed},
                         {"temperature", request.sampling.temperature},
                         {"max_tokens", request.sampling.max_tokens},
                         {"messages", std::move(messages)}};
  if (request.sampling.top_p) described["top_p"] = *request.sampling.top_p;
  if (!request.schema.empty()) described["schema"] = json::parse(request.schema);
  if (const std::optional<Reply>& reply = call.reply) {
    described["reply"] = {{"finish", name_of(reply->finish)},
                          {"reasoning", reply->reasoning},
                          {"content", reply->content},
                          {"score", number(reply->score)},
                          {"prompt_tokens", reply->usage.prompt_tokens},
                          {"output_tokens", reply->usage.output_tokens}};
  }
  return described;
}

// A trace's calls are those that are not made when its own text is withheld. The rest go to the
// query.
void add_calls(const Store& store, const Row& row, bool with_the_rest, json::object& query) {
  const Replay replay(store, stored_recipe(store, {}));
  std::vector<Exchange> calls = replay.calls_of(row);
  std::ranges::stable_sort(calls, {}, [](const Exchange& call) { return call.request.stage; });
  std::set<Digest> placed;
  for (json::value& trace : query["traces"].as_array()) {
    const Digest own = row.outcome->traces[trace.at("sample").to_number<std::size_t>()].reply;
    std::set<Digest> of_others;
    for (const Exchange& call : replay.calls_of(row, own)) of_others.insert(call.key);
    of_others.erase(own);
    json::array& listed = trace.as_object()["calls"].emplace_array();
    for (const Exchange& call : calls) {
      if (of_others.contains(call.key)) continue;
      listed.push_back(call_json(call));
      placed.insert(call.key);
    }
  }
  json::array& rest = query["calls"].emplace_array();
  for (const Exchange& call : calls) {
    if (with_the_rest && !placed.contains(call.key)) rest.push_back(call_json(call));
  }
}

Position source_of(const Store& store, Position position) {
  Position source = position;
  store.scan(position, position + 1, {}, [&](const Row& row) {
    source = row.family();
    return false;
  });
  return source;
}

json::object describe(const Selection& selection, const Decided& decided, const ShowSpec& spec) {
  if (spec.sample && *spec.sample >= decided.traces.size()) {
    throw bad_input("--trace {}: the query has {} traces, numbered from 0", *spec.sample,
                    decided.traces.size());
  }
  json::object query = query_dossier(selection, decided.row, uncut);
  if (selection.manifest().simulated) query["simulated"] = true;
  json::array traces;
  for (std::size_t sample = 0; sample < decided.traces.size(); ++sample) {
    if (spec.sample.value_or(sample) != sample) continue;
    traces.push_back(trace_dossier(selection, decided.row, sample, decided.reasons[sample], uncut));
  }
  query["traces"] = std::move(traces);
  if (spec.calls && (decided.row.outcome || decided.is_unfinished())) {
    add_calls(selection.store(), decided.row, !spec.sample, query);
  }
  return query;
}

}  // namespace

std::string show_query(const Selection& selection, Position position, const ShowSpec& spec) {
  const Position source = source_of(selection.store(), position);
  json::object query;
  json::array family;
  selection.for_each([&](const Decided& decided) {
    const Row& row = decided.row;
    if (row.position == position) query = describe(selection, decided, spec);
    if (row.family() == source) family.push_back(query_dossier(selection, row, uncut));
  });
  if (family.size() > 1) query["family"] = std::move(family);
  return spec.as_json ? json::serialize(query) + '\n' : to_text(query);
}

}  // namespace tracemill
