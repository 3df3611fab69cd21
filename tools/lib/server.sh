# shellcheck shell=bash
# Runs one server in the background for as long as the script lives. Needs install.sh.

readonly SERVER_LOG=$TOOLS/server.log
readonly SERVER_WAIT_S=120

stop_server() {
  kill "$server_pid" 2>/dev/null || return 0
  # llama-server can linger over a request in flight.
  local deadline=$((SECONDS + 5))
  while kill -0 "$server_pid" 2>/dev/null; do
    ((SECONDS < deadline)) || kill -KILL "$server_pid" || break
    sleep 0.1
  done
}

# start_server COMMAND...
start_server() {
  mkdir -p "$TOOLS"
  : >"$SERVER_LOG" # Or await_server might read the last run's address.
  "$@" >>"$SERVER_LOG" 2>&1 &
  server_pid=$!
  trap stop_server EXIT
}

# await_server COMMAND...: prints the output of COMMAND once it succeeds.
await_server() {
  local output deadline=$((SECONDS + SERVER_WAIT_S))
  until output=$("$@" 2>/dev/null); do
    if ! kill -0 "$server_pid" 2>/dev/null || ((SECONDS > deadline)); then
      tail "$SERVER_LOG" >&2
      die "the server did not start; its log is $SERVER_LOG"
    fi
    sleep 0.2
  done
  echo "$output"
}

# Prints the URL of a llama-server that chose its own port, if it has loaded its model.
llama_server_url() {
  local url
  url=$(grep -m 1 -oE 'http://127\.0\.0\.1:[1-9][0-9]*' "$SERVER_LOG") &&
    curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null "$url/health" &&
    echo "$url/v1"
}

# Prints the simulator's map from models to URLs.
simulator_urls() { grep -m 1 '^{.*}$' "$SERVER_LOG"; }
