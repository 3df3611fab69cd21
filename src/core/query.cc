#include "tracemill/core/query.h"

#include "tracemill/core/codec.h"

namespace tracemill {

std::size_t bytes_in(const Query& query) {
  std::size_t bytes = query.question.size() + query.reference.size();
  for (const SuppliedResponse& response : query.responses) {
    bytes += response.reasoning.size() + response.content.size() + response.context.size();
  }
  return bytes;
}

Digest reply_key_of(const SuppliedResponse& response) { return digest_of(encode(response)); }

Digest subject_of(const Query& query) { return subject_of(query, query.question); }

Digest subject_of(const Query& query, std::string_view wording) {
  Digest subject = digest_of(wording);
  for (const SuppliedResponse& response : query.responses) {
    subject = combine(subject, reply_key_of(response));
  }
  return subject;
}

}  // namespace tracemill
