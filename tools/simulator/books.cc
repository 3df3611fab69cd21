#include "simulator/books.h"

#include <boost/json/value_from.hpp>
#include <numeric>

namespace tracemill::sim {
namespace {

json::object pool_stats(const PoolSpec& pool, const PoolCounts& counts, double speedup) {
  const Meter& meter = counts.meter;
  const double token_ms = (pool.step_ms / static_cast<double>(pool.slots)) + pool.sequence_ms;
  const double work_ms =
      (static_cast<double>(meter.prompt_tokens - meter.cached_tokens) * pool.prefill_ms) +
      (static_cast<double>(meter.output_tokens) * token_ms);
  double speed = 0;
  for (const ReplicaSpec& replica : pool.replicas) speed += replica.speed * speedup;
  return {{"requests", std::reduce(counts.requests.begin(), counts.requests.end())},
          {"answered", counts.answered},
          {"hung_up", counts.hung_up},
          {"errors", json::value_from(counts.errors)},
          {"prompt_tokens", meter.prompt_tokens},
          {"cached_tokens", meter.cached_tokens},
          {"output_tokens", meter.output_tokens},
          {"requests_by_replica", json::value_from(counts.requests)},
          {"peak_running", meter.peak_running},
          {"peak_waiting", meter.peak_waiting},
          {"gpu_seconds", work_ms / 1000 * pool.gpus},
          {"least_seconds", work_ms / 1000 / speed}};
}

}  // namespace

Books::Books(const Scenario& scenario) : scenario_(scenario) {
  for (const PoolSpec& pool : scenario.pools) {
    counts_[pool.model].requests.resize(pool.replicas.size());
  }
}

void Books::asked(const PoolSpec& pool, std::size_t replica, double now) {
  ++counts(pool).requests.at(replica);
  if (!first_request_) first_request_ = now;
}

void Books::answered(const PoolSpec& pool, const Request& request, const Reply& reply, double now) {
  ++counts(pool).answered;
  ++answered_;
  answered_keys_.insert(request.key);
  seconds_ = now - first_request_.value_or(now);
  json::object* entry = entry_for(request, reply);
  if (entry == nullptr) return;
  if (reply.subject == Subject::trace) {
    entry->at("finish") = reply.finish;
  } else if (reply.subject == Subject::rating) {
    json::object& ratings = entry->at("ratings").get_object();
    ratings.emplace(pool.model, json::array()).first->value().get_array().push_back(reply.value);
  } else {
    const char* list = reply.subject == Subject::reward ? "rewards" : "schema_replies";
    entry->at(list).get_array().push_back(reply.value);
  }
}

void Books::hung_up(const PoolSpec& pool, const Request& request, const Reply& reply) {
  ++counts(pool).hung_up;
  if (reply.subject != Subject::trace) return;
  json::object* entry = entry_for(request, reply);
  if (entry != nullptr && entry->at("finish").is_null()) entry->at("finish") = "hung_up";
}

json::object Books::stats() const {
  json::object pools;
  for (const PoolSpec& pool : scenario_.pools) {
    pools[pool.model] = pool_stats(pool, counts_.at(pool.model), scenario_.speedup);
  }
  return {{"answered", answered_},
          {"answered_twice", answered_ - answered_keys_.size()},
          {"seconds", seconds_},
          {"pools", pools}};
}

json::object* Books::entry_for(const Request& request, const Reply& reply) {
  if (!scenario_.ledger || !reply.marker) return nullptr;
  json::value& slot = ledger_[reply.marker->id];
  if (slot.is_null()) {
    slot = json::object{{"quality", reply.marker->quality},
                        {"prompt", nullptr},
                        {"seed", nullptr},
                        {"loops", nullptr},
                        {"finish", nullptr},
                        {"rewards", json::array()},
                        {"ratings", json::object()},
                        {"schema_replies", json::array()}};
  }
  json::object& entry = slot.get_object();
  if (reply.subject == Subject::trace) {
    entry["prompt"] = request.prompt;
    entry["seed"] = request.seed;
    entry["loops"] = reply.value;
  }
  return &entry;
}

}  // namespace tracemill::sim
