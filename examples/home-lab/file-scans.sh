#!/bin/sh
set -eu

count=0
for scan in scans/*.pdf; do
  [ -e "$scan" ] || continue
  mkdir -p filed
  mv "$scan" filed/
  count=$((count + 1))
done
echo "filed $count scans"
