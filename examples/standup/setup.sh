#!/bin/sh
# Makes the project that is reported on, a bare repository for the reports, and a clone of that.
set -eu
cd "$(dirname "$0")"

begin() {
  git init -q -b main "$1"
  git -C "$1" config user.name Standup
  git -C "$1" config user.email standup@example.com
  git -C "$1" config commit.gpgsign false
  GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -C "$1" commit -q --allow-empty -m Begin
}

begin project
begin reports
git init -q -b main --bare remote.git
git -C reports remote add origin ../remote.git
git -C reports push -q -u origin main
