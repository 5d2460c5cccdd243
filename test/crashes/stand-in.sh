#!/bin/sh
# A claude that starts in a millisecond. It does what the notes folder lists for its task, and does none of it twice.
set -e
notes=$HOME/../notes
prompt=$(cat)

case "$*" in
*--resume?thread-*) how=resumed; task=$*; task=${task##*--resume?thread-}; task=${task%% *} ;;
*) how=afresh; task=${prompt#*<task }; task=${task%%>*} ;;
esac
echo "\"$task $how\"" >>"$notes/launches"
echo "{\"type\":\"system\",\"subtype\":\"init\",\"session_id\":\"thread-$task\"}"

finish() {
  echo "{\"type\":\"result\",\"subtype\":\"success\",\"is_error\":$1,\"result\":\"$2\",\"session_id\":\"thread-$task\"}"
}

while read -r action path text; do
  case $action in
  write)
    [ -d "${path%/*}" ] || mkdir -p "${path%/*}"
    present=
    if [ -e "$path" ]; then read -r present <"$path" || true; fi
    [ "$present" = "$text" ] || echo "$text" >"$path"
    ;;
  delete) rm -f "$path" ;;
  insert)
    # By way of a draft elsewhere, so that a kill leaves neither half a file nor litter of the agent's own.
    if ! grep -q "^line of $task" "$path"; then
      sed "/^place of $task/{p;s/place/line/;}" "$path" >"$notes/draft-$$"
      mv "$notes/draft-$$" "$path"
    fi
    ;;
  save-as-user) [ ! -e "$notes/unsaved" ] || mv "$notes/unsaved" "$HOME/../project/$path" ;;
  daemon) (setsid sleep 60 </dev/null >/dev/null 2>&1 &) ;;
  pause) pause-if-asked "agent-$task" ;;
  fail) finish true 'API Error: 500' && exit 1 ;;
  esac
  echo "\"$task $action $path\"" >>"$notes/done"
done <"$notes/actions-$task"
finish false Done
