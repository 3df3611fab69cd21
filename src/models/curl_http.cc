#include <poll.h>
#include <sys/resource.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <unordered_map>

#include "socket_watch.h"
#include "tracemill/core/error.h"
#include "transfer.h"

namespace tracemill {
namespace {

using Clock = std::chrono::steady_clock;

// For each request, libcurl walks through all connections of its multi handle. With thousands of
// them that would cost more than all else, so no multi handle has more than this.
constexpr std::size_t lines_a_bundle = 16;

// "http://gpu7:8000"
std::string origin_of(const std::string& url) {
  return url.substr(0, url.find('/', url.find("//") + 2));
}

// A multi handle and its transfers, driven from the event loop.
class Bundle : public std::enable_shared_from_this<Bundle> {
 public:
  Bundle(Loop& loop, SocketWatch& sockets)
      : sockets_(sockets), timer_(loop, Clock::time_point::max()), multi_(curl_multi_init()) {
    if (!multi_) throw failure("libcurl cannot start; the process may be out of open files");
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, &Bundle::on_socket);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, &Bundle::on_timer);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
    // The default shrinks with the transfers under way, closing connections needed a moment later.
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(lines_a_bundle));
  }
  Bundle(Bundle&&) = delete;

  bool is_full() const { return transfers_.size() == lines_a_bundle; }
  Transfer& add_transfer(CURLSH* shared) { return transfers_.emplace_back(shared); }

  bool is_idle_since(Clock::time_point time) const { return borrowed_ == 0 && returned_at_ < time; }
  void give_back() {
    --borrowed_;
    returned_at_ = Clock::now();
  }

  // It counts as in use until give_back().
  void start(Transfer& transfer) {
    ++borrowed_;
    if (const CURLMcode code = curl_multi_add_handle(multi_.get(), transfer.handle())) {
      throw failure("libcurl: {}", curl_multi_strerror(code));
    }
    act(CURL_SOCKET_TIMEOUT, 0);
  }

  void hang_up(Transfer& transfer) {
    if (transfer.is_done()) return;
    curl_multi_remove_handle(multi_.get(), transfer.handle());
    transfer.hang_up();
    keep_time();
  }

 private:
  static int on_socket(CURL*, curl_socket_t socket, int wanted, void* data, void*) {
    auto* self = static_cast<Bundle*>(data);
    self->sockets_.want(socket,
                        static_cast<short>(((wanted & CURL_POLL_IN) != 0 ? POLLIN : 0) |
                                           ((wanted & CURL_POLL_OUT) != 0 ? POLLOUT : 0)),
                        &self->on_ready_);
    return 0;
  }

  static int on_timer(CURLM*, long milliseconds, void* self) {
    static_cast<Bundle*>(self)->due_ = milliseconds < 0
                                           ? Clock::time_point::max()
                                           : Clock::now() + std::chrono::milliseconds(milliseconds);
    return 0;
  }

  void act(curl_socket_t socket, short events) {
    const int selected = ((events & (POLLIN | POLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
                         ((events & POLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
                         ((events & POLLERR) != 0 ? CURL_CSELECT_ERR : 0);
    int running = 0;
    curl_multi_socket_action(multi_.get(), socket, selected, &running);
    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
      Transfer& transfer = Transfer::of(message->easy_handle);
      transfer.finish(message->data.result);
      curl_multi_remove_handle(multi_.get(), transfer.handle());
    }
    keep_time();
  }

  // libcurl puts its deadline off with every request. The timer is only ever brought forward, which
  // saves a system call each time.
  void keep_time() {
    if (timer_.expiry() <= due_) return;
    timer_.expires_at(due_);
    timer_.async_wait([this, self = weak_from_this()](boost::system::error_code cancelled) {
      if (cancelled || self.expired()) return;
      timer_.expires_at(Clock::time_point::max());
      if (due_ > Clock::now()) return keep_time();
      due_ = Clock::time_point::max();
      act(CURL_SOCKET_TIMEOUT, 0);
    });
  }

  SocketWatch& sockets_;
  const SocketWatch::OnReady on_ready_ = std::bind_front(&Bundle::act, this);
  Clock::time_point due_ = Clock::time_point::max();
  boost::asio::steady_timer timer_;
  Owned<CURLM, curl_multi_cleanup> multi_;
  std::deque<Transfer> transfers_;
  int borrowed_ = 0;
  Clock::time_point returned_at_;
};

class CurlHttp final : public Http {
 public:
  explicit CurlHttp(Loop& loop) : loop_(loop), sockets_(loop), shared_(curl_share_init()) {
    curl_share_setopt(shared_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
    curl_share_setopt(shared_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  }

  Task<HttpResponse> send(const HttpRequest& request) override {
    close_idle_bundles();
    std::vector<Line>& free = free_lines_[origin_of(request.url)];
    if (free.empty()) free.push_back(new_line());
    const Line line = free.back();
    free.pop_back();

    line.transfer->prepare(request);
    line.bundle->start(*line.transfer);
    const std::stop_callback on_hang_up(request.hang_up,
                                        [line] { line.bundle->hang_up(*line.transfer); });
    while (!line.transfer->is_done()) co_await line.transfer->wait();
    line.bundle->give_back();
    free.push_back(line);
    co_return line.transfer->take_response();
  }

 private:
  // Room for one request.
  struct Line {
    Bundle* bundle;
    Transfer* transfer;
  };

  Line new_line() {
    if (bundles_.empty() || bundles_.back()->is_full()) {
      bundles_.push_back(std::make_shared<Bundle>(loop_, sockets_));
    }
    return {bundles_.back().get(), &bundles_.back()->add_transfer(shared_.get())};
  }

  // libcurl closes a bundle's old connections only when that bundle is used.
  void close_idle_bundles() {
    const Clock::time_point long_ago = Clock::now() - longest_idle;
    if (swept_at_ > long_ago) return;
    swept_at_ = Clock::now();
    for (auto& [origin, free] : free_lines_) {
      std::erase_if(free, [&](const Line& line) { return line.bundle->is_idle_since(long_ago); });
    }
    std::erase_if(bundles_, [&](const auto& bundle) { return bundle->is_idle_since(long_ago); });
  }

  Loop& loop_;
  SocketWatch sockets_;
  Owned<CURLSH, curl_share_cleanup> shared_;
  std::vector<std::shared_ptr<Bundle>> bundles_;
  // By origin. The line that was used last is taken first, since its connection is likely open.
  std::unordered_map<std::string, std::vector<Line>> free_lines_;
  Clock::time_point swept_at_;
};

// Every request in flight holds a descriptor, and the usual soft limit is 1,024.
void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

std::unique_ptr<Http> make_curl_http(Loop& loop) {
  raise_descriptor_limit();
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw failure("libcurl: {}", curl_easy_strerror(started));
  return std::make_unique<CurlHttp>(loop);
}

}  // namespace tracemill
