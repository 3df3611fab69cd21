#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <memory>

#include "tracemill/models/http.h"

namespace tracemill {

template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, std::integral_constant<decltype(release), release>>;

// Of a connection. Servers close theirs after 5 s.
inline constexpr std::chrono::seconds longest_idle{3};

// A libcurl handle that carries one request after another, and is reset between them.
class Transfer {
 public:
  // `shared` must outlive it.
  explicit Transfer(CURLSH* shared);
  Transfer(Transfer&&) = delete;

  static Transfer& of(CURL* handle);
  CURL* handle() const { return easy_.get(); }

  // `request` must stay until the transfer is done.
  void prepare(const HttpRequest& request);
  void finish(CURLcode code);
  void hang_up();

  bool is_done() const { return request_ == nullptr; }
  Task<> wait() { return finished_.wait(); }
  HttpResponse take_response() { return std::exchange(response_, {}); }

 private:
  template <class Value>
  void set(CURLoption option, Value value);
  void add_header(const char* line);
  void present(const Credentials& credentials);

  int status() const;
  const char* header(const char* name) const;
  std::string connect_error() const;
  std::optional<double> retry_after() const;

  static int on_new_socket(void* self, curl_socket_t socket, curlsocktype);
  static std::size_t on_write(char* data, std::size_t, std::size_t size, void* self);
  bool receive(std::string_view bytes);

  const HttpRequest* request_ = nullptr;
  Owned<curl_slist, curl_slist_free_all> headers_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  Owned<CURL, curl_easy_cleanup> easy_;
  HttpResponse response_;
  Signal finished_;
};

}  // namespace tracemill
