# Starts a worker of either compose file. Arguments go to `rayfarm worker`.
set -eu

# Beside the coordinator, volumes hold the way in.
if [ -e /run/redis/password ]; then
  export RAYFARM_WORKER_TOKEN="${RAYFARM_WORKER_TOKEN:-$(cat "$RAYFARM_HOME/shared/worker.token")}"
  export RAYFARM_WORKER_REDIS_URL="redis://:$(cat /run/redis/password)@redis:6379"
fi

trap 'kill $! 2>/dev/null && wait; exit 0' TERM INT
rayfarm worker --name "${RAYFARM_WORKER_NAME:-worker-$(uname -n)}" --health-file /tmp/alive "$@" &
wait $!

# Only a drained worker ends well of itself. Were the container to end too, Docker would start it again.
echo "Drained. Restart this container to join the farm again." >&2
touch /tmp/drained
sleep infinity &
wait $!
