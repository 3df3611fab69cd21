#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "tracemill/core/task.h"

namespace tracemill {

// Only rank 0 reads these, and it sends them to the others. They are never written down.
struct Credentials {
  std::string api_key;
  std::string ca_certificates;  // PEM text; empty trusts the system's.
};

inline constexpr std::size_t max_reply_bytes = 32 << 20;

struct HttpRequest {
  std::string url;
  std::string body;  // JSON to post; empty for a GET.
  const Credentials* credentials = nullptr;
  bool may_use_proxy = false;
  double timeout_s = 0;  // For the whole exchange; 0 for none.

  // If set, takes the body of a 200 as it arrives. Returning false hangs up. Must not throw.
  std::function<bool(std::string_view)> on_body;
  std::stop_token hang_up;
};

struct HttpResponse {
  enum class End : std::uint8_t {
    complete,
    not_connected,
    untrusted,
    broken,
    too_large,
    hung_up,
    no_room,  // For another connection, on our side. Nothing was sent.
  };

  End end = End::complete;
  std::string error;  // Unless complete.
  int status = 0;
  std::string body;
  std::optional<double> retry_after_s;
  bool simulated = false;  // The server says that it is our simulator.
};

class Http {
 public:
  virtual ~Http() = default;

  // Never follows a redirect. `request` must outlive the task.
  virtual Task<HttpResponse> send(const HttpRequest& request) = 0;
};

// Keeps connections alive between requests. Destroy it before `loop`.
std::unique_ptr<Http> make_curl_http(Loop& loop);

}  // namespace tracemill
