#!/bin/sh
# Joins the price lists that suppliers have dropped off.
set -eu

{
  echo sku,price,valid_on
  cat price-lists/*.csv
} > prices.csv
echo "loaded $(($(wc -l < prices.csv) - 1)) prices"
