#!/usr/bin/env bash
# Runs one shard of a dataset in each task of a Slurm array, and survives being requeued.
#
#   sbatch --array=0-63 dataset.sbatch 64 scene.yaml shards [OPTION OF KILN SIMULATE...]
#   kiln merge shards/*.h5 -o dataset.h5
#
# The number of shards is an argument, so that a part of the array can be submitted again.
# KILN names the program, if it is not on the path.
#SBATCH --job-name=kiln
#SBATCH --ntasks=1
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
set -euo pipefail

if (($# < 3)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "usage: sbatch --array=0-LAST dataset.sbatch SHARDS SCENE FOLDER [OPTION...]" >&2
  exit 2
fi
shards=$1 scene=$2 folder=$3
shift 3
mkdir -p -- "$folder"

# USR1 comes a minute before the time limit. Requeueing sends TERM, on which kiln saves its work.
trap 'scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" || true' USR1
trap 'kill "$kiln" 2>/dev/null || true' TERM

"${KILN:-kiln}" simulate "$scene" --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume \
  --threads "${SLURM_CPUS_PER_TASK:-1}" -o "$folder/{shard}.h5" "$@" &
kiln=$!

# A trapped signal ends the wait early, but the job has to last as long as kiln.
while kill -0 "$kiln" 2>/dev/null; do wait "$kiln" || true; done
wait "$kiln"
