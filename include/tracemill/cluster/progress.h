#pragma once

#include <deque>
#include <string>

#include "tracemill/cluster/status.h"

namespace tracemill {

// Fills in a status's rates and time left from its counts, over the last ten minutes.
class Speedometer {
 public:
  void update(Status& status);

 private:
  struct Reading {
    double seconds = 0;
    double queries = 0;
    double tokens = 0;
  };

  std::deque<Reading> readings_{Reading{}};
};

// "2d 3h", "3h 05m", "5m 20s" or "20s".
std::string duration_text(double seconds);

std::string progress_line(const Status& status);

// What each model was asked, and what came from the store in its place.
std::string traffic_text(const Status& status);

}  // namespace tracemill
