#pragma once

#include <boost/json/value.hpp>
#include <string>

namespace tracemill {

// A query's dossier with its "traces", for a terminal.
std::string to_text(const boost::json::value& query);

}  // namespace tracemill
