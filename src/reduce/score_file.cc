#include "score_file.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

// Counts are stored signed, so that a reader's subtraction does not wrap around.
// NOLINTBEGIN(bugprone-narrowing-conversions)

namespace tracemill {
namespace {

// Cells have one width, so a single long value would otherwise swell a whole column.
constexpr std::size_t max_carried_bytes = 256;

bool is_judged(const Trace& trace) { return trace.scored[Stage::steps] == ScoreStatus::ok; }

// The longest value of each carried field.
std::map<std::string, std::size_t> carried_widths(const Selection& selection) {
  std::map<std::string, std::size_t> widths;
  if (selection.recipe().corpus.carry.empty()) return widths;
  selection.for_each_entry([&](const Row& row) {
    for (const auto& [field, value] : row.entry.carried) {
      std::size_t& width = widths[field];
      width = std::clamp<std::size_t>(std::max(width, value.size()), 1, max_carried_bytes);
    }
  });
  return widths;
}

// A slash would start a group.
std::string carried_column(std::string field) {
  boost::replace_all(field, "%", "%25");
  boost::replace_all(field, "/", "%2F");
  return "carried_" + field;
}

}  // namespace

ScoreFile::ScoreFile(const std::filesystem::path& path, const Selection& selection)
    : file_(path),
      experts_(selection.recipe().experts.size()),
      ratings_(file_.add_column("quorum/ratings",
                                "A row for each trace and a column for each expert: 1 to 5, or 0 "
                                "for no rating",
                                hdf5::type_of<std::int8_t>(), experts_)) {
  file_.set_attribute("format_version", hdf5::type_of<std::uint32_t>(), &format_version);
  file_.set_attribute("version", TRACEMILL_VERSION);
  file_.set_attribute("recipe", selection.recipe().resolved);
  file_.set_attribute("simulated", hdf5::type_of<bool>(), &selection.manifest().simulated);
  file_.set_attribute("whole_corpus_read", hdf5::type_of<bool>(), &selection.extent().is_whole);
  declare_queries(selection);
  if (selection.recipe().evolve) declare_lineage();
  declare_carried(selection);
  declare_traces(selection);
  declare_scores(selection.recipe().scoring);
  declare_steps();
  declare_experts(selection.recipe().experts);
}

void ScoreFile::declare_queries(const Selection& selection) {
  queries_.text("id", "The corpus's own id, or else one made from the question",
                selection.extent().longest_id,
                [](const Decided& q) -> std::string_view { return q.row.entry.id; });
  queries_.column("source_row", "The row of the corpus, from 0 and counting through all files",
                  [](const Decided& q) -> std::int64_t { return q.row.entry.source_row; });
  queries_.column(
      "parent", "The row of /queries that this question was derived from, or -1",
      [](const Decided& q) -> std::int64_t {
        if (!q.row.entry.lineage) return -1;
        return static_cast<std::int64_t>(q.row.entry.lineage->parent_of(q.row.position));
      });
  queries_.choice("status", "ok, why the row was set aside, or that the run has not finished it",
                  hdf5::names_and<QueryStatus>("unfinished"), [](const Decided& q) {
                    return q.is_unfinished() ? names_of<QueryStatus>.size()
                                             : static_cast<std::size_t>(q.row.entry.status);
                  });
  queries_.column("first_trace", "The row of /traces at which its traces begin",
                  [this](const Decided&) { return traces_.size(); });
  queries_.column("trace_count", "How many rows of /traces are its own",
                  [](const Decided& q) -> std::int32_t { return q.traces.size(); });
  queries_.column("kept_count", "How many of its traces are in the dataset",
                  [](const Decided& q) -> std::int32_t { return q.kept.size(); });
  queries_.column("pass_rate", "The share of its traces that pass, before keep; NaN if unknown",
                  &Decided::pass_rate);
}

void ScoreFile::declare_lineage() {
  queries_.column("round", "The round of evolution that made it; 0 for a row of the corpus",
                  [](const Decided& q) -> std::int8_t { return lineage_of(q.row.entry).round; });
  queries_.text(
      "operator", "How it was evolved from its parent", max_team_name_bytes,
      [](const Decided& q) -> std::string_view { return lineage_of(q.row.entry).operator_name; });
  queries_.text(
      "stopped_by", "The role whose work or verdict dropped it, if one did", max_team_name_bytes,
      [](const Decided& q) -> std::string_view { return lineage_of(q.row.entry).stopped_by; });
}

void ScoreFile::declare_carried(const Selection& selection) {
  for (const auto& [field, width] : carried_widths(selection)) {
    queries_.text(carried_column(field), "A field of the corpus, cut at 256 bytes", width,
                  [name = field](const Decided& q) {
                    const auto found = q.row.entry.carried.find(name);
                    return found != q.row.entry.carried.end() ? found->second : std::string_view();
                  });
  }
}

void ScoreFile::declare_traces(const Selection& selection) {
  traces_.column("query", "Its row of /queries",
                 [this](const TraceRow&) { return queries_.size() - 1; });
  traces_.column("sample", "Its number among the traces of its query, from 0", &TraceRow::sample);
  traces_.column("status", "How generation ended; only an ok trace is scored",
                 [](const TraceRow& r) { return r.trace.status; });
  traces_.column("tokens", "Tokens of reasoning and answer",
                 [](const TraceRow& r) -> std::int32_t { return r.trace.tokens; });
  traces_.column("characters", "Characters of reasoning and answer",
                 [](const TraceRow& r) -> std::int32_t { return r.trace.characters; });
  traces_.column("language_drift", "It leaves the language of the question",
                 [](const TraceRow& r) { return r.trace.language_drift; });
  traces_.column("cited_reference", "It speaks of a reference or a given answer",
                 [](const TraceRow& r) { return r.trace.cites_reference; });
  traces_.column("first_step", "The row of /steps at which its steps begin", &TraceRow::first_step);
  traces_.column("step_count", "How many rows of /steps are its own; 0 if it was not judged",
                 [](const TraceRow& r) -> std::int32_t { return r.steps.size(); });
  traces_.column("kept", "It is in the dataset",
                 [](const TraceRow& r) { return r.reason == Rule::kept; });
  traces_.choice("dropped_by", "The first filter that it failed, or none", selection.reasons(),
                 [](const TraceRow& r) { return r.reason; });
}

void ScoreFile::declare_scores(const Scoring& scoring) {
  for (const Stage stage : scoring_stages) {
    traces_.column(std::string(name_of(stage)) + "_status",
                   "ok, or why this stage gave the trace no score",
                   [stage](const TraceRow& r) { return r.trace.scored[stage]; });
  }
  const auto score = [&](Score which, const std::string& description) {
    traces_.column(std::string(name_of(which)), description + "; NaN if not scored",
                   [scoring, which](const TraceRow& r) { return scoring.value(which, r.trace); });
  };
  score(Score::reward, "The reward model's raw score");
  score(Score::quorum_mean, "The mean of the readable ratings, given a quorum");
  score(Score::precision, "The share of steps that are sound, as steps.precision reads that");
  score(Score::recall, "The share of key steps that are found in the reference");
  score(Score::f1, "The harmonic mean of precision and recall");
  score(Score::wrong_steps, "How many steps are wrong");
  traces_.column("quorum_votes", "How many experts gave a readable rating",
                 [](const TraceRow& r) -> std::int8_t {
                   return r.trace.scored[Stage::quorum] == ScoreStatus::ok ? votes_of(r.trace) : 0;
                 });
  traces_.column("quorum_class", "The vote's result under quorum.vote and quorum.threshold",
                 [scoring](const TraceRow& r) { return scoring.quorum(r.trace); });
  traces_.choice("answer", "How the final answer stands to the reference",
                 hdf5::names_and<Agreement>("not_judged"), [](const TraceRow& r) {
                   return is_judged(r.trace) ? static_cast<std::size_t>(r.trace.judgement.answer)
                                             : names_of<Agreement>.size();
                 });
  traces_.choice("safe", "Whether the final answer is safe to act on", {"no", "yes", "not_judged"},
                 [](const TraceRow& r) { return is_judged(r.trace) ? r.trace.judgement.safe : 2; });
}

void ScoreFile::declare_steps() {
  steps_.column("verdict", "The judge's verdict", &Step::verdict);
  steps_.column("key", "The conclusion rests on it", &Step::key);
  steps_.column("in_reference", "It is a key step, and what it states is in the reference",
                [](const Step& step) { return step.key && step.in_reference; });
  steps_.column("end", "Where it ends, in UTF-8 bytes from the start of the reasoning",
                [](const Step& step) -> std::int32_t { return step.end; });
}

void ScoreFile::declare_experts(const std::vector<Expert>& experts) {
  std::size_t longest = 1;
  for (const Expert& expert : experts) longest = std::max(longest, expert.label.size());
  hdf5::Table<Expert> table(file_, "quorum");
  table.text("experts", "The expert behind each column of ratings", longest,
             [](const Expert& expert) -> std::string_view { return expert.label; });
  table.add(experts);
}

void ScoreFile::add(const Decided& query) {
  queries_.add({&query, 1});
  rows_.clear();
  for (std::int32_t sample = 0; const Trace& trace : query.traces) {
    const auto steps = is_judged(trace) ? trace.judgement.steps : std::span<const Step>();
    rows_.push_back({trace, sample, query.reasons[sample], steps_.size(), steps});
    steps_.add(steps);
    add_ratings(trace);
    ++sample;
  }
  traces_.add(rows_);
}

void ScoreFile::add_ratings(const Trace& trace) {
  const bool is_rated = trace.scored[Stage::quorum] == ScoreStatus::ok;
  // A matrix with no columns counts its rows by a cell that it does not store.
  for (std::size_t expert = 0; expert < std::max<std::size_t>(experts_, 1); ++expert) {
    ratings_.add<std::uint8_t>(is_rated ? trace.ratings.at(expert) : 0);
  }
}

}  // namespace tracemill

// NOLINTEND(bugprone-narrowing-conversions)
