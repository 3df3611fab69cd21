#include "round_trip.h"
#include "tracemill/cluster/messages.h"

namespace tracemill {

void fuzz(std::string_view input) {
  decode_and_check<Order>(input);
  decode_and_check<Report>(input);
}

}  // namespace tracemill
