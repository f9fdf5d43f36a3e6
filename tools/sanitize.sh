#!/bin/sh
# tools/sanitize.sh JOBS LOGS PYTEST...
# Runs the tests under each of compute-sanitizer's three tools, in about JOBS processes. Their output
# stays in the folder LOGS. Every process has a sanitizer and ports to itself: of several that attach
# to one sanitizer at once, as xdist's workers would, some wait for minutes.
set -eu
shares=$(($1 / 3 + 1))
logs=$2
shift 2
mkdir -p "$logs"

port=20000
runs=
trap 'for run in $runs; do kill "${run%:*}"; done; exit 1' INT TERM
for tool in memcheck racecheck synccheck; do
    for share in $(seq "$shares"); do
        compute-sanitizer --tool $tool --port $port --max-connections 10 --target-processes all \
            --report-api-errors no --error-exitcode 1 \
            "$@" --share "$share" "$shares" >"$logs/$tool-$share" 2>&1 &
        runs="$runs $!:$tool-$share"
        port=$((port + 10))
    done
done

status=0
for run in $runs; do
    name=${run#*:}
    if wait "${run%:*}"; then
        tail -n 2 "$logs/$name" | sed "s/^/$name: /"
    else
        cat "$logs/$name"
        echo "$name failed"
        status=1
    fi
done
exit $status
