#!/usr/bin/env bash
# Runs the engine tests on moto, which checks every signature. Usage: on_moto.sh MOTO_BIN TESTS
set -euo pipefail
bin=$1 tests=$2
port=$("$bin/python" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
url=http://127.0.0.1:$port

# The first three calls, which make the user, need no signature.
INITIAL_NO_AUTH_ACTION_COUNT=3 "$bin/moto_server" -H 127.0.0.1 -p "$port" >/dev/null 2>&1 &
trap 'kill $!' EXIT
curl -sS --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused -o /dev/null "$url/moto-api/" 2>/dev/null

iam() {
  curl -sSf --noproxy '*' --aws-sigv4 aws:amz:us-east-1:iam --user dummy:dummy "$url" \
    -d Version=2010-05-08 -d UserName=tester -d "Action=$1" "${@:2}"
}
iam CreateUser >/dev/null
iam PutUserPolicy -d PolicyName=tables --data-urlencode \
  'PolicyDocument={"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"dynamodb:*","Resource":"*"}]}' >/dev/null
key=$(iam CreateAccessKey)
element() { sed -n "s|.*<$1>\(.*\)</$1>.*|\1|p" <<<"$key"; }

export MONOTABLE_TEST_ENDPOINT=$url
MONOTABLE_TEST_KEY_ID=$(element AccessKeyId)
export MONOTABLE_TEST_KEY_ID

refusal=$(MONOTABLE_TEST_SECRET=wrong "$tests" --gtest_filter=Entities.CreateThenGet || true)
if ! grep -q access_denied <<<"$refusal"; then
  echo "moto did not refuse a wrong signature, so this run would prove nothing about signing" >&2
  exit 1
fi
MONOTABLE_TEST_SECRET=$(element SecretAccessKey) "$tests" --gtest_brief=1
