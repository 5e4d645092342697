#!/usr/bin/env bash
# Fits each of expert's networks further, from where it stands: under three hours of two cores.
# Without --start, a command makes its network from nothing, and needs several times the deals.
set -euo pipefail
cd "$(dirname "$0")/.."
fits=$PWD/klondike-results/fits # tune replaces only files that it wrote there itself
mkdir -p "$fits"
cd klondike_stats/policies/expert/fitted
fit() {
  git diff --quiet "$1.toml" || return 0 # fitted since the last commit, so a second call goes on
  klondike-stats tune --seed "${SEED:-6000}" --start "$1.toml" --out "$fits/$1.toml" "${@:2}" \
    --vary draw,passes,goal,scoring,spaces,runs,sight,take_backs,memory
  mv "$fits/$1.toml" .
}

fit single --rules draw3 --deals 60000000
fit jokers --rules jokers --deals 1500000
fit double --rules double --deals 1000000
