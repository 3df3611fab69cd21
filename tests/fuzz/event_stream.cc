#include "fuzz.h"
#include "tracemill/core/codec.h"
#include "tracemill/models/chat_stream.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

Answer read(std::string_view bytes, std::size_t chunk) {
  ChatStream stream;
  for (std::size_t at = 0; at < bytes.size() && stream.feed(bytes.substr(at, chunk));) at += chunk;
  return std::move(stream).finish();
}

}  // namespace

void fuzz(std::string_view input) {
  const Answer whole = read(input, input.size());
  require(encode(whole) == encode(read(input, 1 + input.size() % 13)));
  require(is_utf8(whole.reply.reasoning) && is_utf8(whole.reply.content));
}

}  // namespace tracemill
