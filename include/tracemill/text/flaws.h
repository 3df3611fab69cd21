#pragma once

#include <string_view>

// What makes a question or an answer that a model wrote useless, in Chinese or English.
namespace tracemill {

// The model declined. A patient who "cannot sleep" or is "sorry to ask" has not.
bool is_refusal(std::string_view text);

// It points to a picture, a table or a passage that its reader will not have.
bool leans_on_context(std::string_view text);

// It talks about its own making, or repeats a stretch of the `instructions` that asked for it.
bool echoes_prompt(std::string_view text, std::string_view instructions);

}  // namespace tracemill
