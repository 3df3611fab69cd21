# shellcheck shell=bash
# bash serve.sh GPUS COMMAND ARGUMENT...: becomes one server, on its node. GPUS are positions among
# the devices that Slurm gave the job there, which need not be the node's first.
trap '' USR1

IFS=, read -ra devices <<<"${CUDA_VISIBLE_DEVICES-}"
chosen='' words=()
for position in $1; do
  chosen+=,${devices[position]:?this node has too few GPUs}
done
export CUDA_VISIBLE_DEVICES=${chosen#,}

eval "words=($2"$'\n)' # The line break ends a trailing comment.
exec env "${words[@]}" "${@:3}"
