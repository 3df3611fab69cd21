#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tracemill/cluster/launcher.h"

namespace tracemill {

struct Letter {
  int from = 0;
  std::string bytes;
};

// The job's ranks, over MPI. After the constructor nothing blocks, since a blocked Open MPI call
// spins a core that a model server needs. A job of one rank never starts MPI.
class World {
 public:
  // Throws bad input if the launcher's processes do not form one job.
  explicit World(const Launch& launch);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(hosts_.size()); }
  const std::vector<std::string>& hosts() const { return hosts_; }  // By rank.

  void send(int to, std::string bytes);

  // Letters from one rank arrive in the order sent. Transfers advance only during this call.
  std::optional<Letter> receive();
  bool is_transferring() const;

  // Waits for every rank to call it. A launcher may kill the others as soon as one has exited.
  void leave();

  // Ends every rank, for when one of them no longer answers.
  [[noreturn]] static void abort();

 private:
  struct Transfers;

  int rank_ = 0;
  std::vector<std::string> hosts_;
  std::unique_ptr<Transfers> transfers_;  // Null without MPI.
};

}  // namespace tracemill
