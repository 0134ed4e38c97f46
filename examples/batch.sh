#!/bin/sh
# Run each line of a file as a prompt, pausing while the five-hour quota is at 90% or more.
# Headless runs add no readings: the figure moves only while an interactive session renders.
set -u

while IFS= read -r prompt || [ -n "$prompt" ]; do
  [ -n "$prompt" ] || continue
  nazar-statusline wait --5h-below 90 --timeout 6h
  case $? in
    0) ;;
    3) echo "No quota reading; going on without one." >&2 ;;
    *) exit 1 ;;
  esac
  printf '%s\n' "$prompt" | claude -p || exit
done < "${1:?usage: batch.sh PROMPTS_FILE}"
