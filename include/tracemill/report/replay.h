#pragma once

#include <map>
#include <string>
#include <vector>

#include "tracemill/stages/method.h"
#include "tracemill/store/store.h"

namespace tracemill {

struct Exchange {
  std::string model;  // By its name in the recipe.
  Request request;
  Digest key;
  std::optional<Reply> reply;  // None if the call failed, since errors are not stored.
};

// The store holds replies but no requests. Running the method again over it recovers them.
class Replay {
 public:
  // `recipe` is the run's own, or one that asks for some of the same. `store` must outlive it.
  Replay(const Store& store, const Recipe& recipe);

  // Each distinct call, in the order made. The reply with the key `withheld` counts as failed.
  std::vector<Exchange> calls_of(const Row& row, const Digest& withheld = {}) const;

 private:
  const Store& store_;
  Manifest manifest_;
  Method method_;
  std::map<std::string, Digest> identities_;
};

// What was paid for. Fractional, since it is also averaged and scaled.
struct Spending {
  double calls = 0;
  double prompt_tokens = 0;
  double cached_tokens = 0;
  double output_tokens = 0;
};

using SpendingByModel = std::map<std::string, Spending>;

// Counts each answered call `times` over.
void add_spending(std::span<const Exchange> calls, double times, SpendingByModel& spending);

}  // namespace tracemill
