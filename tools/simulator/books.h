#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "simulator/author.h"
#include "simulator/batch.h"

namespace tracemill::sim {

// Once nothing is in flight, every request is in exactly one of answered, hung_up and errors.
struct PoolCounts {
  std::vector<std::size_t> requests;  // By replica.
  std::size_t answered = 0;
  std::size_t hung_up = 0;
  std::map<std::string, std::size_t> errors;
  Meter meter;
};

// What all the servers did, for tests and benchmarks to hold the client's outputs against.
class Books {
 public:
  explicit Books(const Scenario& scenario);

  PoolCounts& counts(const PoolSpec& pool) { return counts_.at(pool.model); }

  void asked(const PoolSpec& pool, std::size_t replica, double now);
  void answered(const PoolSpec& pool, const Request& request, const Reply& reply, double now);
  void hung_up(const PoolSpec& pool, const Request& request, const Reply& reply);

  json::object stats() const;
  const json::object& ledger() const { return ledger_; }

 private:
  json::object* entry_for(const Request& request, const Reply& reply);

  const Scenario& scenario_;
  std::map<std::string, PoolCounts> counts_;
  std::unordered_set<std::uint64_t> answered_keys_;
  std::size_t answered_ = 0;
  std::optional<double> first_request_;
  double seconds_ = 0;
  json::object ledger_;
};

}  // namespace tracemill::sim
