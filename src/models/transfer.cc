#include "transfer.h"

#include <unistd.h>

#include <charconv>
#include <cstring>

#include "tracemill/core/error.h"

namespace tracemill {
namespace {

using End = HttpResponse::End;

End end_of(CURLcode code, bool connected) {
  if (code == CURLE_OK) return End::complete;
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    return End::untrusted;
  }
  return connected ? End::broken : End::not_connected;
}

}  // namespace

template <class Value>
void Transfer::set(CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(handle(), option, value); code != CURLE_OK) {
    throw failure("libcurl option {}: {}", static_cast<int>(option), curl_easy_strerror(code));
  }
}

Transfer::Transfer(CURLSH* shared) : easy_(curl_easy_init()) {
  if (!easy_) throw std::bad_alloc();
  set(CURLOPT_SHARE, shared);
}

Transfer& Transfer::of(CURL* handle) {
  Transfer* transfer = nullptr;
  curl_easy_getinfo(handle, CURLINFO_PRIVATE, &transfer);
  return *transfer;
}

void Transfer::prepare(const HttpRequest& request) {
  request_ = &request;
  curl_easy_reset(handle());
  headers_.reset();
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PRIVATE, this);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_WRITEFUNCTION, &Transfer::on_write);
  set(CURLOPT_SOCKOPTDATA, this);
  set(CURLOPT_SOCKOPTFUNCTION, &Transfer::on_new_socket);
  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_USERAGENT, "tracemill");
  set(CURLOPT_CONNECTTIMEOUT, 10L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout_s * 1000));
  set(CURLOPT_MAXAGE_CONN, longest_idle.count());
  if (!request.may_use_proxy) set(CURLOPT_PROXY, "");
  if (!request.body.empty()) {
    set(CURLOPT_POSTFIELDS, request.body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    add_header("Content-Type: application/json");
    add_header("Expect:");
  }
  if (request.credentials != nullptr) present(*request.credentials);
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::add_header(const char* line) {
  headers_.reset(curl_slist_append(headers_.release(), line));
}

void Transfer::present(const Credentials& credentials) {
  if (!credentials.api_key.empty()) {
    add_header(("Authorization: Bearer " + credentials.api_key).c_str());
  }
  if (const std::string& pem = credentials.ca_certificates; !pem.empty()) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
    set(CURLOPT_CAINFO_BLOB, &blob);
  }
}

void Transfer::finish(CURLcode code) {
  response_.status = status();
  if (response_.end == End::complete) {
    long bytes_sent = 0;
    curl_easy_getinfo(handle(), CURLINFO_REQUEST_SIZE, &bytes_sent);
    response_.end = end_of(code, bytes_sent > 0);
    if (code != CURLE_OK) response_.error = error_[0] ? error_.data() : curl_easy_strerror(code);
    if (code == CURLE_COULDNT_CONNECT) response_.error = connect_error();
  }
  // Without a status, the headers are still those of the request before.
  response_.simulated = response_.status != 0 && header("X-Tracemill-Simulated") != nullptr;
  if (response_.status >= 400) response_.retry_after_s = retry_after();
  request_ = nullptr;
  finished_.notify();
}

void Transfer::hang_up() {
  response_.end = End::hung_up;
  finish(CURLE_OK);
}

int Transfer::status() const {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

const char* Transfer::header(const char* name) const {
  curl_header* found = nullptr;
  const bool present = curl_easy_header(handle(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK;
  return present ? found->value : nullptr;
}

// libcurl's own text holds a duration, which would make each repeat of it look like news.
std::string Transfer::connect_error() const {
  long number = 0;
  curl_easy_getinfo(handle(), CURLINFO_OS_ERRNO, &number);
  return number != 0 ? std::strerror(static_cast<int>(number)) : "cannot connect";
}

std::optional<double> Transfer::retry_after() const {
  const char* text = header("Retry-After");
  if (text == nullptr) return std::nullopt;
  double seconds = 0;
  const char* end = text + std::strlen(text);
  if (std::from_chars(text, end, seconds).ptr != end) {
    seconds = std::difftime(curl_getdate(text, nullptr), std::time(nullptr));
  }
  return seconds > 0 ? seconds : 0;
}

// A new descriptor has the lowest free number. The last quarter is left to the store and to MPI.
int Transfer::on_new_socket(void* self, curl_socket_t socket, curlsocktype) {
  if (socket < ::sysconf(_SC_OPEN_MAX) / 4 * 3) return CURL_SOCKOPT_OK;
  HttpResponse& response = static_cast<Transfer*>(self)->response_;
  response.end = End::no_room;
  response.error =
      "this rank has as many connections as its limit on open files (ulimit -Hn) allows";
  return CURL_SOCKOPT_ERROR;
}

std::size_t Transfer::on_write(char* data, std::size_t, std::size_t size, void* self) {
  return static_cast<Transfer*>(self)->receive({data, size}) ? size : 0;
}

bool Transfer::receive(std::string_view bytes) {
  if (request_->on_body && status() == 200) {
    if (!request_->on_body(bytes)) response_.end = End::hung_up;
  } else if (response_.body.append(bytes).size() > max_reply_bytes) {
    response_.end = End::too_large;
  }
  return response_.end == End::complete;
}

}  // namespace tracemill
