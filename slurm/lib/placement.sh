# shellcheck shell=bash
# Reads a placement list, whose lines are MODEL NODES GPUS PORT COMMAND. Needs job.sh.

# One element a server.
server_models=() server_nodes=() server_gpus=() server_urls=() server_commands=()
# The --set options that point the recipe's models at these servers.
endpoint_options=()

# positions LIST COUNT: prints the positions that LIST names, and fails unless all are below COUNT.
positions() {
  local range ranges first last
  IFS=, read -ra ranges <<<"${1/#all/0-}"
  for range in "${ranges[@]}"; do
    [[ $range =~ ^([0-9]{1,6})(-([0-9]{0,6}))?$ ]] || return
    first=$((10#${BASH_REMATCH[1]})) last=$first
    [[ $range != *-* ]] || last=$((10#${BASH_REMATCH[3]:-$(($2 - 1))}))
    ((first <= last && last < $2)) || return
    seq "$first" "$last"
  done
}

# entries FILE: prints each entry on one line, after the number of the line where it starts.
entries() {
  LC_ALL=C awk '
    { sub(/^\357\273\277/, ""); sub(/[ \t\r]+$/, "") }
    /^[ \t]*(#|$)/ { next }
    { if (entry == "") start = NR; continues = sub(/\\$/, ""); entry = entry " " $0 }
    !continues { print start entry; entry = "" }
    END { if (entry != "") print start entry }
  ' <"$1"
}

# plan_entry PLACE MODEL NODES GPUS PORT COMMAND
plan_entry() {
  local place=$1 model=$2 port=$5 command=$6 nodes gpus='' position url
  [[ -n $command ]] || die 2 "$place: expected MODEL NODES GPUS PORT COMMAND"
  [[ $model =~ ^[[:alnum:]_-]+$ ]] || die 2 "$place: MODEL is a name from the recipe, not $model"
  nodes=$(positions "$3" "${#node_names[@]}") ||
    die 2 "$place: NODES is $3, but the job has ${#node_names[@]}, counted from 0"
  [[ $4 == none ]] || gpus=$(positions "$4" "$gpu_count") ||
    die 2 "$place: GPUS is $4, but the job has $gpu_count a node, counted from 0"
  if ! [[ $port =~ ^[1-9][0-9]{0,4}$ ]] || ((port > 65535)); then
    die 2 "$place: PORT is a number up to 65535, not $port"
  fi
  bash -n <<<"words=($command"$'\n)' || die 2 "$place: COMMAND is not a list of shell words"
  for position in $nodes; do
    url=http://$(node_address "${node_names[position]}"):$port
    [[ " ${server_urls[*]-} " != *" $url "* ]] || die 2 "$place: two servers at $url"
    server_models+=("$model") server_nodes+=("${node_names[position]}") server_gpus+=("$gpus")
    server_urls+=("$url") server_commands+=("$command")
    endpoints[$model]+="\"$url/v1\","
  done
}

# The servers ask for no key, so on one node they are kept off the network.
listen_address() { if ((${#node_names[@]} == 1)); then echo 127.0.0.1; else echo 0.0.0.0; fi; }

node_address() {
  if ((${#node_names[@]} == 1)); then listen_address; else echo "${node_addresses[$1]:-$1}"; fi
}

# plan_servers FILE
plan_servers() {
  [[ -f $1 && -r $1 ]] || die 2 "cannot read the placement list $1"
  local name address line model nodes gpus port command devices
  local -A node_addresses endpoints
  mapfile -t node_names < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
  while read -r name address; do
    node_addresses[$name]=$address
  done < <(sinfo --noheader --Node --nodes "$SLURM_JOB_NODELIST" --format '%N %o')
  IFS=, read -ra devices <<<"${CUDA_VISIBLE_DEVICES-}"
  local gpu_count=${#devices[@]}

  while read -r line model nodes gpus port command; do
    plan_entry "$1:$line" "$model" "$nodes" "$gpus" "$port" "$command"
  done < <(entries "$1")
  ((${#server_urls[@]})) || die 2 "$1 lists no server"
  for model in "${!endpoints[@]}"; do
    endpoint_options+=(--set "models.$model.endpoints=[${endpoints[$model]%,}]")
  done
}
