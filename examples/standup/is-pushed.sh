#!/bin/sh
# `git diff` alone would pass a report that was never added.
set -eu
cd reports

changes=$(git status --porcelain --untracked-files=all)
[ -z "$changes" ] && git diff --quiet '@{upstream}'
