#include "socket_watch.h"

#include <poll.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/asio/post.hpp>

namespace tracemill {
namespace {

// Few, so that a reply is still in the processor's cache when its query takes it up.
constexpr int events_a_turn = 16;

constexpr int reads_before_pausing = 16;
constexpr int pauses_an_age = 16;
constexpr std::uint64_t longest_pause_ms = 256;

// Bounds the time given to sockets that never run dry.
constexpr int most_rounds = 64;

static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT && POLLERR == EPOLLERR &&
              POLLHUP == EPOLLHUP);

}  // namespace

SocketWatch::SocketWatch(boost::asio::io_context& loop)
    : set_(loop, ::epoll_create1(EPOLL_CLOEXEC)), timer_(loop) {
  await_events();
}

void SocketWatch::want(int socket, short events, const OnReady* on_ready) {
  if (socket >= std::ssize(watched_)) watched_.resize(socket + 1);
  watched_[socket] = {.events = events, .on_ready = on_ready};
  if (events != 0) arm(socket);
}

// For one event. Most replies are one, and then the socket need not be taken out of the set: the
// kernel does that when it is closed.
void SocketWatch::arm(int socket) {
  watched_[socket].is_armed = true;
  epoll_event event{.events = watched_[socket].events | EPOLLONESHOT, .data = {.fd = socket}};
  if (::epoll_ctl(set_.native_handle(), EPOLL_CTL_MOD, socket, &event) != 0) {
    ::epoll_ctl(set_.native_handle(), EPOLL_CTL_ADD, socket, &event);
  }
}

void SocketWatch::await_events() {
  set_.async_wait(boost::asio::posix::descriptor_base::wait_read,
                  [this](boost::system::error_code closed) {
                    if (!closed) serve_events();
                  });
}

void SocketWatch::serve_events() {
  std::array<epoll_event, events_a_turn> events;
  const int ready = ::epoll_wait(set_.native_handle(), events.data(), events.size(), 0);
  const Clock::time_point now = Clock::now();
  for (int i = 0; i < ready; ++i) {
    const int socket = events[i].data.fd;
    if (watched_[socket].events == 0) continue;
    watched_[socket].is_armed = false;
    (*watched_[socket].on_ready)(socket, static_cast<short>(events[i].events));
    Watched& watched = watched_[socket];
    if (watched.events == 0 || watched.is_armed) continue;
    if (watched.reads++ == 0) watched.first_read = now;
    if (watched.events == POLLIN && watched.reads >= reads_before_pausing) {
      pause(watched, now);
    } else {
      arm(socket);
    }
  }
  if (ready < events_a_turn) return await_events();
  boost::asio::post(set_.get_executor(), [this] { serve_events(); });
}

// Pauses are powers of two that end on their own multiples, so that many end together.
void SocketWatch::pause(Watched& watched, Clock::time_point now) {
  using std::chrono::milliseconds;
  const auto share =
      static_cast<std::uint64_t>((now - watched.first_read) / milliseconds(pauses_an_age));
  const milliseconds length(std::bit_floor(std::clamp<std::uint64_t>(share, 1, longest_pause_ms)));
  watched.due = now + length - now.time_since_epoch() % length;
  wake_by(*watched.due);
}

void SocketWatch::wake_by(Clock::time_point due) {
  if (timer_due_ && *timer_due_ <= due) return;
  timer_due_ = due;
  timer_.expires_at(due);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (!cancelled) serve_paused();
  });
}

void SocketWatch::serve_paused() {
  timer_due_.reset();
  const Clock::time_point now = Clock::now();
  std::vector<pollfd> due;
  for (int socket = 0; socket < std::ssize(watched_); ++socket) {
    Watched& watched = watched_[socket];
    if (!watched.due) continue;
    if (*watched.due > now) {
      wake_by(*watched.due);
    } else {
      due.push_back({.fd = socket, .events = POLLIN});
      pause(watched, now);
    }
  }
  // One read may not take all that has gathered.
  for (int round = 0; round < most_rounds && ::poll(due.data(), due.size(), 0) > 0; ++round) {
    for (const pollfd& polled : due) {
      const Watched& watched = watched_[polled.fd];
      if (polled.revents != 0 && watched.due) (*watched.on_ready)(polled.fd, polled.revents);
    }
    std::erase_if(due, [this](const pollfd& polled) {
      return polled.revents == 0 || !watched_[polled.fd].due;
    });
  }
}

}  // namespace tracemill
