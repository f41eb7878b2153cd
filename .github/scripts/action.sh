#!/usr/bin/env bash
# The fuzzing step of action.yml. Inputs come as variables, so that none is ever read as shell code.
set -uo pipefail

args=()
for option in time out baseline corpus since shard; do
  variable="INPUT_${option^^}"
  [[ -z ${!variable:-} ]] || args+=("--$option=${!variable}")
done

quiet=${INPUT_QUIET:-false}
case ${quiet,,} in
  true) args+=(--quiet) ;;
  false) ;;
  *)
    # To guess would be to publish what may be meant to stay private.
    echo 'binding-fuzz: the input "quiet" must be true or false.' >&2
    echo 'status=2' >>"$GITHUB_OUTPUT"
    exit 2
    ;;
esac

while read -r line; do
  line=${line%$'\r'}
  [[ -z $line ]] || args+=("$line")
done <<<"${INPUT_ARGS:-}"

[[ -z ${INPUT_TARGET:-} ]] || args+=(-- "$INPUT_TARGET")

node "$GITHUB_ACTION_PATH/dist/cli.js" "${args[@]}"
status=$?
echo "status=$status" >>"$GITHUB_OUTPUT"
exit "$status"
