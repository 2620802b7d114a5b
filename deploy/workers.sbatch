#!/bin/sh
#SBATCH --job-name=fairply
#SBATCH --array=1-16
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=4:00:00

# sbatch workers.sbatch NEW_COMMAND OLD_COMMAND, with FAIRPLY_SERVER, NEW_TOKEN and OLD_TOKEN exported.
# Each task carries both bots, so that faster and slower nodes treat them alike.
# A bot inherits the environment, except for FAIRPLY_TOKEN, so the tokens leave it first.
new_token=$NEW_TOKEN old_token=$OLD_TOKEN
unset NEW_TOKEN OLD_TOKEN
FAIRPLY_TOKEN=$new_token fairply bot "$1" --name new --wait 5m --exit-when-idle 1m &
new=$!
FAIRPLY_TOKEN=$old_token fairply bot "$2" --name old --wait 5m --exit-when-idle 1m
old_status=$?
wait $new && exit $old_status
