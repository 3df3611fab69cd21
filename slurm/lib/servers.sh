# shellcheck shell=bash disable=SC2154 # job.sh and placement.sh set those variables.
# Starts, watches and stops the servers that placement.sh has planned, each as a job step.

: "${TRACEMILL_LOAD_S:=3600}" # How long servers may take to download and load their models.
readonly SERVER_LOGS=tracemill-$SLURM_JOB_ID-servers

server_steps=()

server_name() { echo "${server_models[$1]}-${server_nodes[$1]}-${server_urls[$1]##*:}"; }

# ask_health SERVER: returns curl's status.
ask_health() {
  curl --silent --fail --noproxy '*' --max-time 10 --output /dev/null "${server_urls[$1]}/health"
}

start_server() {
  # SIGUSR1 is meant for the ranks, but `scancel --signal` sends it to every step.
  (
    trap '' USR1
    exec srun --nodes=1 --ntasks=1 --ntasks-per-node=1 --nodelist="${server_nodes[$1]}" --whole \
      --mpi=none --cpu-bind=none --job-name="${server_models[$1]}" \
      bash "$TRACEMILL_SLURM/lib/serve.sh" "${server_gpus[$1]}" "${server_commands[$1]}" \
      --host "$(listen_address)" --port "${server_urls[$1]##*:}"
  ) </dev/null >>"$SERVER_LOGS/$(server_name "$1").log" 2>&1 &
  server_steps+=($!)
}

start_servers() {
  local server refused=7
  command -v curl >/dev/null || die 1 "curl is needed to ask the servers how they are"
  # Or else the corpus would go to someone else's server.
  for server in "${!server_urls[@]}"; do
    ask_health "$server"
    (($? == refused)) || die 1 "${server_urls[server]} is in use or out of reach; try another port"
  done
  mkdir -p "$SERVER_LOGS" || exit
  trap stop_servers EXIT
  for server in "${!server_urls[@]}"; do
    start_server "$server"
  done
  say "started ${#server_steps[@]} servers, whose logs are in $PWD/$SERVER_LOGS"
}

servers_alive() {
  local server
  for server in "${!server_steps[@]}"; do
    kill -0 "${server_steps[server]}" 2>/dev/null && continue
    say "the server $(server_name "$server") has stopped. Its log ends:"
    tail -n 20 "$SERVER_LOGS/$(server_name "$server").log" >&2
    return 1
  done
}

# Fails if a signal comes first. A server that cannot load would fail again, so it ends the job.
await_servers() {
  local server deadline=$((SECONDS + TRACEMILL_LOAD_S))
  for server in "${!server_urls[@]}"; do
    until ask_health "$server"; do
      [[ -z $draining$cancelled ]] || return
      servers_alive || die 1 "not requeued: a server did not start"
      ((SECONDS < deadline)) ||
        die 69 "not requeued: $(server_name "$server") is not healthy after $TRACEMILL_LOAD_S s"
      sleep 1
    done
  done
  say "every server is healthy"
}

# Slurm ends a step with all its processes, so no worker is left holding a GPU.
stop_servers() {
  ((${#server_steps[@]})) || return 0
  kill "${server_steps[@]}" 2>/dev/null
  wait "${server_steps[@]}"
  server_steps=()
}
