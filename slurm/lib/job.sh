# shellcheck shell=bash
# One attempt at a run under Slurm: launches the ranks, relays signals, and decides on a requeue.
# There is no `set -e`, because Slurm's signals also end the short commands of the waiting loops.
set -u

: "${TRACEMILL_LAUNCHER:=srun --mpi=pmix --cpu-bind=none}"
: "${TRACEMILL_MARGIN_S:=60}" # The run is over this long before the job's time limit.

export SLURM_RESTART_COUNT=${SLURM_RESTART_COUNT:-0}
# srun reads these, also when mpirun calls it. Ranks share nodes with servers, and one dead rank
# must end the others.
export SLURM_OVERLAP=1 SLURM_KILL_BAD_EXIT=1

readonly OVERRUN_S=10 # Past --max-time, as when large outputs are still being written.
launcher='' launcher_status=75 draining='' cancelled='' deadline='' overdue=''
done_before=0 # Queries, by this job's last attempt.

say() { printf '%(%F %T)T job %s: %s\n' -1 "$SLURM_JOB_ID" "$*" >&2; }

# die STATUS MESSAGE
die() {
  say "${*:2}"
  exit "$1"
}

job_field() { SLURM_TIME_FORMAT=%s squeue --noheader --jobs "$SLURM_JOB_ID" --format "$1"; }

# The program that belongs to these scripts: a checkout's, an installation's, or the one on PATH.
find_program() {
  local candidate
  for candidate in "$TRACEMILL_SLURM"/{../build,../../../bin}/tracemill tracemill; do
    command -v "$candidate" && return
  done
}

signal_ranks() { [[ -z $launcher ]] || kill "-$1" "$launcher" 2>/dev/null; }

drain() {
  draining=yes
  signal_ranks USR1
}

# check_recipe RECIPE OPTION...: finds a slip before models load. Of the options, --set counts.
check_recipe() {
  local word previous='' words=("$1")
  for word in "${@:2}"; do
    [[ $previous != --set ]] || words+=(--set "$word")
    [[ $word != --set=* ]] || words+=("$word")
    previous=$word
  done
  "$TRACEMILL" check --offline "${words[@]}" || die $? "not requeued: no server was started"
}

# start_ranks RECIPE DIR OPTION...
start_ranks() {
  local launch end earlier options=("${@:3}")
  read -ra launch <<<"$TRACEMILL_LAUNCHER"
  end=$(job_field %e)
  if [[ $end =~ ^[0-9]+$ ]]; then
    local seconds=$((end - $(date +%s) - TRACEMILL_MARGIN_S))
    ((seconds > 0)) || die 1 "the time limit leaves no time to work; ask for more with --time"
    [[ " ${options[*]-}" == *" --max-time"* ]] || options+=(--max-time "${seconds}s")
    deadline=$((SECONDS + seconds + OVERRUN_S))
  fi
  earlier=$(job_status "$2") && done_before=$(json_field "$earlier" 'done')
  say "attempt $((SLURM_RESTART_COUNT + 1)) starts on $SLURM_JOB_NODELIST"
  "${launch[@]}" "$TRACEMILL" run "$1" --out "$2" ${options[@]+"${options[@]}"} &
  launcher=$!
  [[ -z $draining ]] || drain
}

# await_ranks COMMAND: drains the run as soon as COMMAND fails.
await_ranks() {
  while kill -0 "$launcher" 2>/dev/null; do
    [[ -n $draining$cancelled ]] || "$@" || drain
    # A job that reaches its limit is ended by Slurm, and cannot requeue itself.
    if [[ -n $deadline && -z $overdue ]] && ((SECONDS > deadline)); then
      overdue=yes
      signal_ranks TERM
    fi
    sleep 0.5
  done
  wait "$launcher"
  launcher_status=$? launcher=''
}

# json_field JSON KEY: the first value under KEY, if it is a word or a number. Few clusters have jq.
json_field() {
  local pattern="[{,] *\"$2\": *\"?([[:alnum:]_]*)"
  [[ $1 =~ $pattern ]] && echo "${BASH_REMATCH[1]}"
}

# Prints DIR/status.json if an attempt of this job wrote it.
job_status() {
  local json
  json=$(cat "$1/status.json" 2>/dev/null)
  [[ $(json_field "$json" slurm_job) == "$SLURM_JOB_ID" ]] && echo "$json"
}

# made_progress JSON REASON: by a new reply, or by scoring stored ones until it was cut short.
# Queries with a failed call are done again by every attempt, so the count must also have grown.
made_progress() {
  local replies queries resumed
  replies=$(json_field "$1" new_replies)
  queries=$(json_field "$1" 'done')
  resumed=$(json_field "$1" resumed)
  ((replies > 0)) && return
  [[ $2 != unreachable && $2 != calls_failed ]] && ((queries > resumed && queries > done_before))
}

# conclude DIR: ends or requeues the job. Launchers garble exit statuses, so status.json decides.
conclude() {
  local json reason status
  json=$(job_status "$1")
  [[ $(json_field "$json" slurm_restart) == "$SLURM_RESTART_COUNT" ]] || json=''
  reason=$(json_field "$json" reason)
  status=$(json_field "$json" exit_status)
  [[ $status =~ ^[0-9]+$ ]] || status=$((launcher_status ? launcher_status : 1))
  [[ $reason != finished ]] || die 0 "finished; the results are in $1"

  if [[ -n $cancelled || $(job_field %T) =~ ^(COMPLETING|CANCELLED) ]]; then
    die 75 "Slurm ended the job; submitting it again resumes the run"
  fi
  [[ -z $overdue || ! $reason =~ ^(terminated|null)$ ]] || reason=max_time status=75
  case $reason in
    # When a rank dies, mpirun terminates the others and reports the signal.
    terminated) ((launcher_status <= 128)) || reason=rank_died ;;
    null) reason=rank_died ;;
    '') if [[ -n $draining ]]; then reason=drained status=75; else reason=not_started; fi ;;
  esac
  case $reason in
    # An early signal to the first attempt says nothing about the next. Later, it would be a cycle.
    drained) ((SLURM_RESTART_COUNT > 0)) || requeue "$status" "$reason" ;;
    max_time | unreachable | calls_failed | rank_died) ;;
    *) die "$status" "not requeued ($reason): see the messages above, then submit it again" ;;
  esac
  made_progress "$json" "$reason" ||
    die "$status" "not requeued ($reason): this attempt made no progress"
  requeue "$status" "$reason"
}

# requeue STATUS REASON
requeue() {
  say "requeueing ($2)"
  scontrol requeue "$SLURM_JOB_ID" || say "Slurm refused; submitting the job again resumes the run"
  exit "$1"
}

TRACEMILL=${TRACEMILL:-$(find_program)}
command -v "$TRACEMILL" >/dev/null || die 2 "no tracemill program; build it, or set TRACEMILL"
trap drain USR1
# Slurm signals the ranks itself. The shell only has to outlive them while they save.
trap 'cancelled=yes' TERM INT
