#include "tracemill/cluster/worker.h"

#include <algorithm>
#include <set>

#include "tracemill/cluster/memo.h"
#include "tracemill/cluster/signals.h"
#include "tracemill/core/clock.h"

namespace tracemill {
namespace {

constexpr double tick_s = 0.02;
constexpr double report_s = 0.1;
constexpr double traffic_s = 0.5;

// A rank takes about this much work at a time, so that none sits on queries that another could do.
constexpr double batch_s = 0.25;
constexpr double largest_batch = 256;

// A scoring model's queue must outlast the writing of a trace, or the model would run dry each time
// that it has held the reasoner back. The limit on all queues bounds memory.
constexpr std::size_t scoring_rounds_queued = 16;
constexpr std::size_t most_queued = 4096;

class Worker {
 public:
  Worker(Post& post, Http& http, const Setup& setup)
      : post_(post), method_(parse_recipe(setup.recipe, "recipe.yml"), setup.prompts) {
    const auto notify = [this](const std::string& text) { report_.notices.push_back(text); };
    for (const ModelSpec& spec : method_.recipe.models) {
      models_.try_emplace(spec.name, spec, setup.accesses.at(spec.name), http, notify);
    }
    arrange_shelves(method_.recipe);
  }

  // Returns whether it met its dismissal, which comes early if rank 0 cannot wait.
  Task<bool> run() {
    TaskGroup tending;
    for (auto& [name, model] : models_) co_await tending.start(model.tend());
    while (halt_ == Halt::none || queries_.running() > 0) {
      co_await post_.orders().wait_for(tick_s);
      while (std::optional<Order> order = post_.orders().take()) obey(*order);
      halt(signalled());
      for (auto& [lane, shelf] : shelves_) co_await admit(lane, shelf);
      foresee_the_end();
      report_if_due();
    }
    co_await queries_.join();
    report_.is_last = true;
    send_report();
    co_await tending.join();
    co_return is_dismissed_;
  }

 private:
  struct Shelf {
    std::deque<Assignment> assignments;
    std::set<std::string> first_models;  // Those that begin the work on a query of this lane.
    std::string unused_model;            // One that it never waits for, or empty.
    bool is_asking = false;
    double asked_at = 0;
    double batch_size = 1;
  };

  void arrange_shelves(const Recipe& recipe) {
    const std::string& reasoner = recipe.generate.call.model;
    Shelf& corpus = shelves_[Lane::corpus];
    if (recipe.evolve) shelves_[Lane::evolved].first_models = {reasoner};
    if (!recipe.evolve || recipe.evolve->trace_originals) {
      corpus.first_models = {reasoner};
      return;
    }
    for (const Role& role : recipe.evolve->team.roles) corpus.first_models.insert(role.call.model);
    if (!corpus.first_models.contains(reasoner)) corpus.unused_model = reasoner;
  }

  void obey(Order& order) {
    if (auto* batch = std::get_if<Batch>(&order)) {
      Shelf& shelf = shelves_.at(batch->lane);
      std::ranges::move(batch->assignments, std::back_inserter(shelf.assignments));
      shelf.is_asking = false;
      queries_to_come_ = batch->queries_to_come;
    } else if (const auto* wanted = std::get_if<Halt>(&order)) {
      halt(*wanted);
    } else {
      is_dismissed_ = true;
      halt(Halt::now);
    }
  }

  void halt(Halt wanted) {
    if (wanted <= halt_) return;
    halt_ = wanted;
    for (auto& [name, model] : models_) wanted == Halt::now ? model.hang_up() : model.drain();
  }

  bool is_hungry(const Shelf& shelf) const {
    std::size_t queued = 0;
    for (const auto& [name, model] : models_) {
      const Pool& pool = model.pool();
      const std::size_t enough = shelf.first_models.contains(name)
                                     ? pool.capacity() / 2 + 1
                                     : scoring_rounds_queued * (pool.capacity() + 4);
      if (pool.waiting_ahead_of_a_new_query() >= enough && name != shelf.unused_model) return false;
      queued += pool.waiting();
    }
    return halt_ == Halt::none && queued < most_queued;
  }

  Task<> admit(Lane lane, Shelf& shelf) {
    while (!shelf.assignments.empty() && is_hungry(shelf)) {
      Assignment assignment = std::move(shelf.assignments.front());
      shelf.assignments.pop_front();
      co_await queries_.start(pursue(std::move(assignment)));
      co_await yield();  // So that its requests show in the queues.
    }
    if (!shelf.assignments.empty() || shelf.is_asking || !is_hungry(shelf)) co_return;
    const double now = steady_seconds();
    shelf.batch_size *= std::min(2.0, batch_s / (now - std::exchange(shelf.asked_at, now)));
    shelf.batch_size = std::clamp(shelf.batch_size, 1.0, largest_batch);
    report_.wishes.push_back({lane, static_cast<std::uint32_t>(shelf.batch_size)});
    shelf.is_asking = true;
  }

  // Tells the reasoner how much is left, so that the last traces avoid its slow replicas.
  void foresee_the_end() {
    const auto reasoner = models_.find(method_.recipe.generate.call.model);
    if (!queries_to_come_ || reasoner == models_.end()) return;
    double shelved = 0;
    bool is_refused = true;  // The other ranks took what was left.
    for (const auto& [lane, shelf] : shelves_) {
      shelved += static_cast<double>(shelf.assignments.size());
      is_refused = is_refused && shelf.is_asking && steady_seconds() - shelf.asked_at > report_s;
    }
    if (is_refused) queries_to_come_ = 0;
    const double traces_a_query =
        completed_ > 0 ? traces_written_ / completed_ : method_.recipe.generate.traces;
    reasoner->second.expect((shelved + *queries_to_come_) * traces_a_query);
  }

  Task<> pursue(Assignment assignment) {
    const Digest question = subject_of(assignment.query);
    Memo memo(std::move(assignment.replies),
              {.on_bought =
                   [&](const KeyedReply& keyed) { report_.replies.push_back({question, keyed}); },
               .on_doomed = [this](const Error& error) { fail(error); }});
    Models models;
    for (auto& [name, model] : models_) models[name] = &memo.in_front_of(model, reused_[name]);
    try {
      QueryResult result = co_await run_query(method_, models, assignment.query, admitted_++);
      ++completed_;
      for (const Trace& trace : result.traces)
        traces_written_ += trace.status != TraceStatus::skipped;
      report_.completions.push_back({{assignment.position,
                                      {assignment.stamp, std::move(result.traces), result.screening,
                                       std::move(result.candidates)}},
                                     std::move(result.trouble),
                                     memo.failure(),
                                     assignment.family()});
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the next run takes it up.
    } catch (const std::exception& error) {
      fail(error);
    }
    post_.orders().wake();
  }

  void fail(const std::exception& error) {
    if (!report_.mishap) report_.mishap = {status_of(error), error.what()};
    halt(Halt::drain);  // Rank 0 decides whether to hang up.
  }

  void report_if_due() {
    const double now = steady_seconds();
    const bool has_results = !report_.replies.empty() || !report_.completions.empty();
    // With nothing left to do, rank 0 may be waiting for just this report.
    const double patience_s = !has_results ? traffic_s : queries_.running() > 0 ? report_s : 0;
    const bool is_urgent =
        !report_.wishes.empty() || report_.mishap || signalled() != signal_reported_;
    if (is_urgent || now - reported_at_ >= patience_s) send_report();
  }

  void send_report() {
    reported_at_ = steady_seconds();
    if (report_.is_last || reported_at_ - traffic_reported_at_ >= traffic_s) {
      traffic_reported_at_ = reported_at_;
      for (const auto& [name, model] : models_) {
        report_.traffic[name] = model.traffic();
        report_.traffic[name].reused = reused_[name];
      }
    }
    report_.signalled = signal_reported_ = signalled();
    // After the dismissal nobody would receive it.
    if (!is_dismissed_) post_.send(std::exchange(report_, {}));
  }

  Post& post_;
  Method method_;
  std::map<std::string, ServedModel> models_;
  std::map<std::string, std::uint64_t> reused_;

  std::map<Lane, Shelf> shelves_;
  TaskGroup queries_;
  std::uint64_t admitted_ = 0;
  double completed_ = 0;
  double traces_written_ = 0;
  std::optional<double> queries_to_come_;
  Halt halt_ = Halt::none;
  bool is_dismissed_ = false;

  Report report_;
  double reported_at_ = 0;
  double traffic_reported_at_ = 0;
  Halt signal_reported_ = Halt::none;
};

}  // namespace

Task<> work(Post& post, Http& http) {
  for (bool is_dismissed = false; !is_dismissed;) {
    co_await post.orders().wait_for(1);
    const std::optional<Order> order = post.orders().take();
    if (!order) continue;
    is_dismissed = std::holds_alternative<Dismissal>(*order);
    if (!std::holds_alternative<Setup>(*order)) continue;
    try {
      Worker worker(post, http, std::get<Setup>(*order));
      is_dismissed = co_await worker.run();
    } catch (const std::exception& error) {
      post.send({.mishap = Mishap{status_of(error), error.what()}, .is_last = true});
    }
  }
}

}  // namespace tracemill
