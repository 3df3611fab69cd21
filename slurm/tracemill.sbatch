#!/usr/bin/env bash
# Runs tracemill against servers that already exist, and requeues itself until the work is done.
#
#   sbatch [SBATCH OPTIONS] tracemill.sbatch RECIPE DIR [OPTIONS OF tracemill run]
#
#SBATCH --job-name=tracemill
#SBATCH --output=tracemill-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue

# ---- Your site: edit these lines, or give sbatch the same options. ----
##SBATCH --account=
##SBATCH --partition=
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=2
#SBATCH --mem=16G
#SBATCH --time=12:00:00
# module load openmpi
# TRACEMILL_LAUNCHER="mpirun --bind-to none" # If `srun --mpi=list` shows no pmix.
# TRACEMILL_SLURM=/path/to/tracemill/slurm   # If this file is a copy, away from its folder.
# ---- End of your site. ----

# Slurm runs a copy of this file, but remembers the command line that names the original.
submitted=$(squeue --noheader --jobs "${SLURM_JOB_ID:?submit this script with sbatch}" --format %o)
: "${TRACEMILL_SLURM:=$(dirname "${submitted%%.sbatch*}")}"
# shellcheck source=slurm/lib/job.sh
source "$TRACEMILL_SLURM/lib/job.sh" || { echo "Set TRACEMILL_SLURM in this script" >&2 && exit 2; }

(($# >= 2)) || die 2 "usage: sbatch tracemill.sbatch RECIPE DIR [OPTIONS OF tracemill run]"
start_ranks "$@"
await_ranks true
conclude "$2"
