#!/usr/bin/env bash
# Starts the model servers of a placement list on the allocation's GPUs, runs tracemill against
# them, stops them, and requeues itself until the work is done.
#
#   sbatch [SBATCH OPTIONS] with-servers.sbatch PLACEMENT RECIPE DIR [OPTIONS OF tracemill run]
#
#SBATCH --job-name=tracemill
#SBATCH --output=tracemill-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue

# ---- Your site: edit these lines, or give sbatch the same options. ----
##SBATCH --account=
##SBATCH --partition=
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
# module load openmpi cuda && source /path/to/vllm-venv/bin/activate
# TRACEMILL_LAUNCHER="mpirun --bind-to none" # If `srun --mpi=list` shows no pmix.
# TRACEMILL_SLURM=/path/to/tracemill/slurm   # If this file is a copy, away from its folder.
# ---- End of your site. ----

# Slurm runs a copy of this file, but remembers the command line that names the original.
submitted=$(squeue --noheader --jobs "${SLURM_JOB_ID:?submit this script with sbatch}" --format %o)
: "${TRACEMILL_SLURM:=$(dirname "${submitted%%.sbatch*}")}"
# shellcheck source=slurm/lib/job.sh
source "$TRACEMILL_SLURM/lib/job.sh" || { echo "Set TRACEMILL_SLURM in this script" >&2 && exit 2; }
# shellcheck source=slurm/lib/placement.sh
source "$TRACEMILL_SLURM/lib/placement.sh"
# shellcheck source=slurm/lib/servers.sh
source "$TRACEMILL_SLURM/lib/servers.sh"

(($# >= 3)) || die 2 "usage: sbatch with-servers.sbatch PLACEMENT RECIPE DIR [OPTIONS]"
plan_servers "$1"
options=("${endpoint_options[@]}" "${@:4}")
check_recipe "$2" "${options[@]}"
start_servers
if await_servers; then
  start_ranks "$2" "$3" "${options[@]}"
  await_ranks servers_alive
fi
stop_servers
conclude "$3"
