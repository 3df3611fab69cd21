#pragma once

#include "tracemill/cluster/post.h"

namespace tracemill {

// What every rank does: asks rank 0 for queries as fast as its servers can take them, and reports
// replies and outcomes. Ends when it is dismissed. Its errors go to rank 0, and are not thrown.
Task<> work(Post& post, Http& http);

}  // namespace tracemill
