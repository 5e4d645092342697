#!/usr/bin/env bash
# Makes expert's wide weight files again, in about 80 minutes of one core. Each goes on from a
# narrow file of commit 49e7a23, whose own first line is the command that made it from nothing.
set -euo pipefail
root=$(git rev-parse --show-toplevel)
fitted=$root/klondike_stats/policies/expert/fitted
cd "$(mktemp -d)"
mkdir narrow
for name in draw1 draw3 vegas1 vegas3 draw3-score; do
  git -C "$root" show "49e7a23:klondike_stats/policies/expert/weights/$name.toml" >"narrow/$name.toml"
done

klondike-stats tune --rules draw1 --goal auto --deals 1500000 --seed 2000 --vary sight,take_backs --start narrow/draw1.toml --out "$fitted/draw1.toml"
klondike-stats tune --rules draw3 --goal auto --deals 4000000 --seed 2000 --vary sight,take_backs --start narrow/draw3.toml --out "$fitted/draw3.toml"
klondike-stats tune --rules vegas1 --goal auto --deals 7000000 --seed 2000 --vary take_backs --start narrow/vegas1.toml --out "$fitted/vegas1.toml"
klondike-stats tune --rules vegas3 --goal auto --deals 7000000 --seed 2000 --vary sight,take_backs --start narrow/vegas3.toml --out "$fitted/vegas3.toml"
klondike-stats tune --rules draw3 --goal auto --deals 6000000 --seed 2000 --vary draw,passes,sight,take_backs,spaces,runs,memory,goal --start narrow/vegas3.toml --out "$fitted/general.toml"
klondike-stats tune --rules draw3 --goal score --deals 1000000 --seed 2000 --vary sight,take_backs --start narrow/draw3-score.toml --out "$fitted/draw3-score.toml"
