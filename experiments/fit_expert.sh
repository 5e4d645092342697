#!/usr/bin/env bash
# Fits each of expert's shipped sets further, from where it stands: about 90 minutes of one core.
# Without --start, a command makes its set from nothing, and needs several times the deals.
set -euo pipefail
cd "$(dirname "$0")/.."
fits=$PWD/klondike-results/fits # tune replaces only files that it wrote there itself
mkdir -p "$fits"
cd klondike_stats/policies/expert/fitted
fit() {
  git diff --quiet "$1.toml" || return 0 # fitted since the last commit, so a second call goes on
  klondike-stats tune --seed "${SEED:-4000}" --start "$1.toml" --out "$fits/$1.toml" "${@:2}"
  mv "$fits/$1.toml" .
}

habits=sight,take_backs,memory
fit draw1 --rules draw1 --deals 500000 --vary take_backs,memory
fit draw3 --rules draw3 --deals 4000000 --vary $habits
fit vegas1 --rules vegas1 --deals 7000000 --vary take_backs,memory
fit vegas3 --rules vegas3 --deals 2500000 --vary $habits
fit double --rules double --deals 100000 --vary $habits
fit jokers --rules jokers --deals 250000 --vary $habits
fit general --rules draw3 --deals 3000000 --vary draw,passes,spaces,runs,goal,$habits
fit draw3-score --rules draw3 --goal score --deals 1000000 --vary $habits
