#!/bin/sh
# Stands for: rsync -a export/ nas:/data/
# The classic mistake: where the share is not mounted, it fills a local folder of that name and exits 0.
set -eu
nas=${NAS:-nas}
mkdir -p "$nas"
cp export/pages.parquet "$nas/.pages.parquet"
mv "$nas/.pages.parquet" "$nas/pages.parquet"
