#!/bin/sh
set -eu

commits=$(git -C project log --since='24 hours ago' --reverse --format='- %s')
printf '# Standup, %s\n\n%s\n' "$STOPGAP_PERIOD" "${commits:-No activity in the last 24h}" > reports/standup.md

count=$(printf '%s' "$commits" | grep -c '' || true)
echo "count commits $count" >> "$STOPGAP_REPORT"
echo "Wrote the standup for $STOPGAP_PERIOD. Commits: $count."
