#!/usr/bin/env bash
# A shop through the command line, from spreadsheets to SQL. Usage: tour.sh PATH_OF_MONOTABLE
set -euo pipefail
PATH=$(dirname "$(realpath "$1")"):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")"/*.csv "$work"
cd "$work"

show() { printf '\n$ %s\n' "$*" && "$@"; }

show monotable init
show monotable --local shop.db table create
show monotable --local shop.db import Customer customers.csv
show monotable --local shop.db import Order orders.csv
show monotable --local shop.db update Customer customer_id=c1 --add interests=tea --if 'age > 21'
show monotable --local shop.db query orders_by_status status=paid --from 2027-01-03
show monotable --local shop.db export shop.sqlite
show sqlite3 -box shop.sqlite 'SELECT name, count(*) AS orders, sum(total) AS spent
  FROM Customer JOIN "Order" USING (customer_id) GROUP BY name ORDER BY spent DESC'
