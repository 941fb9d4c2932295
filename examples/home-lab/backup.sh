#!/bin/sh
set -eu

if [ ! -d filed ]; then
  echo "nothing to back up"
  exit
fi
mkdir -p backups
tar -cf backups/filed.tar filed
echo "backed up filed/"
