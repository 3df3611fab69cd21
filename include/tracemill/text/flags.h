#pragma once

#include <string_view>

namespace tracemill {

// Whether the reasoning or the answer has prose in another script than the question's. Names,
// formulas, code and quotations of the question are not prose, and a question that asks for another
// language may have it.
bool drifts_in_language(std::string_view question, std::string_view reasoning,
                        std::string_view answer);

// Whether the trace leans on an answer or a source text that it claims to have been given, which a
// model trained on it would learn to invent. It may if the question does supply one.
bool cites_reference(std::string_view question, std::string_view reasoning,
                     std::string_view answer);

}  // namespace tracemill
