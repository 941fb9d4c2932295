#!/bin/sh
# Safe to repeat: after a failed push the commit is there already.
set -eu
cd reports

git add -A
git diff --cached --quiet || git commit -q -m "Standup, $STOPGAP_PERIOD"
git push -q
