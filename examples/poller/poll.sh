#!/bin/sh
set -eu

# Exits 76, and so ends this script, if the cursor was stored under other rules.
rules=$(node forum.mjs rules)
stopgap report version "$rules"

posts=$(node forum.mjs posts "$STOPGAP_CURSOR")
echo answered >> "$STOPGAP_REPORT"

count=0
while read -r cursor id text; do
  [ -n "$id" ] || continue
  stopgap send replies --id "reply-$id" "Thanks for post $id."
  printf 'cursor %s\n' "$cursor" >> "$STOPGAP_REPORT"
  printf 'Post %s: %s\n' "$id" "$text"
  count=$((count + 1))
done <<POSTS
$posts
POSTS

echo "count posts $count" >> "$STOPGAP_REPORT"
[ "$count" -gt 0 ] || echo "Nothing new."
