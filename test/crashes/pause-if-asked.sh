#!/bin/sh
# Holds an agent or a check at the place that a test has named, so that a kill finds it at work.
notes=$HOME/../notes
[ -e "$notes/pause-$1" ] || exit 0
: >"$notes/paused"
exec sleep 60
