# Outlives whoever started a temporary server, to stop it and remove its folder.
# $1: the folder. $2: a process to wait for as well, if any.

trap '' HUP INT QUIT TERM

# Nothing is ever written to this pipe. It closes when its holder ends, however that happens.
read -r _
while [ -n "$2" ] && kill -0 "$2"; do sleep 0.2; done

# The server was started in this script's process group.
kill -QUIT 0
tries=0
while [ -e "$1/data/postmaster.pid" ] && [ $((tries += 1)) -le 250 ]; do sleep 0.02; done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }
