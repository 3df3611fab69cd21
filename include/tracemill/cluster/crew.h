#pragma once

#include <deque>

#include "tracemill/cluster/post.h"

namespace tracemill {

// The working ranks, as rank 0 knows them.
class Crew {
 public:
  struct Demand {
    int rank = 0;
    std::uint32_t count = 0;
  };

  explicit Crew(Post& post) : post_(post) {}

  // Puts the next rank to work.
  void enlist(Setup setup);
  void note(int rank, const Report& report);

  // The rank that has waited longest for queries, which supply() then serves.
  std::optional<Demand> demand(Lane lane) const;
  void supply(Batch batch);

  void halt(Halt halt);
  bool is_halted() const { return halt_ != Halt::none; }

  // Whether every rank has sent its last report.
  bool has_stopped() const { return stopped_ == size(); }
  std::size_t size() const { return traffic_.size(); }
  TrafficByModel traffic() const;

 private:
  Post& post_;
  std::vector<TrafficByModel> traffic_;  // By rank.
  std::map<Lane, std::deque<Demand>> demands_;
  std::size_t stopped_ = 0;
  Halt halt_ = Halt::none;
};

}  // namespace tracemill
