#!/bin/sh
# Run each line of a file as a prompt, pausing while the five-hour quota is at 90% or more.
# It needs `nazar-statusline plugin install`: without the plugin, a headless run adds no reading.
set -u

wait_for_quota() {
  nazar-statusline wait --5h-below 90 --timeout 6h
  case $? in
    0) ;;
    3) echo "No quota reading; going on without one." >&2 ;;
    *) exit 1 ;;
  esac
}

while IFS= read -r prompt || [ -n "$prompt" ]; do
  [ -n "$prompt" ] || continue
  wait_for_quota
  until printf '%s\n' "$prompt" | claude -p; do
    failure=$?
    # A prompt that was refused at the limit is sent again after the reset. Any other failure ends the batch.
    nazar-statusline check --5h-below 100 2> /dev/null
    [ $? -eq 1 ] || exit "$failure"
    wait_for_quota
  done
done < "${1:?usage: batch.sh PROMPTS_FILE}"
