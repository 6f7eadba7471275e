#!/usr/bin/env bash
# Runs the commands of docs/authoring.md as they stand, then tries `new` and `validate` on what they made.
set -euo pipefail
PATH=$(dirname "$(realpath "$1")"):$PATH
manual=$(realpath "$(dirname "$0")/../../docs/authoring.md")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS TEXT COMMAND...
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] && return
  printf '%s\nExpected status %s and "%s" from: %s\n' "$output" "$1" "$2" "${*:3}"
  exit 1
}

# shellcheck disable=SC2016 # The backquotes are Markdown's.
expect 0 " 0 failed" bash -euc "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$manual")"
[[ -f relu-handout/answer.cu ]]

cd gpu-course/starter
expect 0 "reference/as-made/answer.cu" cugrade new as-made
expect 0 " 0 failed" cugrade validate as-made
expect 2 "exists already" cugrade new relu
expect 2 "cannot name an assignment" cugrade new ../outside
expect 2 "did you mean 'vector-add'" cugrade new copy --from vector-ad
expect 0 "starter/lab/lab.hpp" cugrade new lab --from fair-timing
expect 0 "cugrade grade lab " cat ../assignments/lab/README.md

expect 0 "reference/broken/variants.yaml" cugrade new broken --from relu
sed -i 's/loses: safety/loses: []/' ../reference/broken/variants.yaml
expect 1 "no variant in $scratch/gpu-course/reference/broken/variants.yaml loses 'safety'" cugrade validate broken
expect 1 "'safety' should cost no points" cugrade validate broken --only one-too-far
cp ../reference/broken/answer.cu broken/
expect 1 "it gets full marks" cugrade validate broken --only starter

# A header outside the assignment's folder is part of its tests.
cd ../assignments
mv relu/expect.hpp common.hpp
sed -i 's|"expect.hpp"|"../common.hpp"|' relu/*.cpp
expect 0 " 0 failed" cugrade validate relu --only reference
sed -i 's/value, 0.0F/value, 0.5F/' common.hpp
expect 1 "should be 0.5" cugrade validate relu --only reference

sed -i 's/tests: -Example.*earns nothing.*/tests: [Scale.One*, Scale.ManyBlock]/' as-made/assignment.yaml
expect 2 "'tests: Scale.ManyBlock' selects no test; the nearest is Scale.ManyBlocks" cugrade validate as-made
sed -i 's/, Scale.ManyBlock]/]/; s/tests: -Example.*/tests: Scale.Length*/' as-made/assignment.yaml
expect 1 "no check selects Scale.ManyBlocks" cugrade validate as-made
expect 2 "would replace answer.cu" cugrade grade as-made ../starter/as-made -o answer.cu
