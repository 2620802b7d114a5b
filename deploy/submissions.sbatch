#!/bin/sh
#SBATCH --job-name=fairply-worker
#SBATCH --array=1-16
#SBATCH --cpus-per-task=2
#SBATCH --mem=6G
#SBATCH --time=4:00:00
#SBATCH --requeue

# sbatch submissions.sbatch, with FAIRPLY_SERVER and a worker's FAIRPLY_TOKEN exported.
# Each node needs bubblewrap and the compilers. A task that is pre-empted costs no bot anything.
exec fairply worker --cores "${SLURM_CPUS_PER_TASK:-2}" --wait 5m --exit-when-idle 10m
