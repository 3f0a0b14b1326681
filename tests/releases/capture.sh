#!/usr/bin/env bash
# Keeps what later releases must go on working with: the examples in a release's docs, and what its
# command stores for the project in FOLDER/project. Usage: capture.sh COMMIT COMMAND FOLDER
set -euo pipefail
commit=$1 program=$(realpath "$2") folder=$(realpath "$3")
export AWS_EC2_METADATA_DISABLED=true AWS_ENDPOINT_URL=http://127.0.0.1:9
rm -rf "$folder"/{docs,stored}

mkdir "$folder/docs"
for page in README.md $(git ls-tree -r --name-only "$commit" docs | grep '\.md$'); do
  git show "$commit:$page" | awk '/^```/ { inside = !inside; print; next } inside' >"$folder/docs/${page##*/}"
done
find "$folder/docs" -empty -delete

cp -r "$folder/project" "$folder/stored"
cd "$folder/stored"
mt() { "$program" --local shop.db "$@"; }
mt --schema first.yaml table create
mt --schema first.yaml import Customer customers.jsonl
mt --schema first.yaml import Order orders.jsonl
mt migrate plan first.yaml
mt migrate up
mt query by_status status=open --limit 2 2>&1 >/dev/null | grep -oP 'cursor: \K\S+' >cursor.txt
mt export rows --format csv
mt export rows.sqlite
mt watch --from-start --until-idle --checkpoint checkpoint.json >/dev/null
mt update Customer id=c1 --set age=31
echo '{migration: 1, steps: [{convert_field: {entity: Order, field: total, multiply: 100}}]}' >migrations/0002-cents.yaml
mt migrate up --canary 50 --yes
gzip -n shop.db rows.sqlite
for file in "$folder"/project/*; do rm "${file##*/}"; done
