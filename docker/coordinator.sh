# Starts the coordinator of docker-compose.yml. Arguments go to `rayfarm coordinator`.
set -eu
umask 077

# The workers beside it get their token through a volume of its own, so they never see the users' token.
if [ -z "${RAYFARM_WORKER_TOKEN:-}" ]; then
  kept=$RAYFARM_HOME/data/worker.token
  [ -s "$kept" ] || node -p "crypto.randomBytes(24).toString('hex')" >"$kept"
  cp "$kept" "$RAYFARM_HOME/shared/worker.token"
fi

password=$(cat /run/redis/password)
export RAYFARM_REDIS_URL="redis://:$password@redis:6379"
# For workers on other machines. The coordinator replaces the loopback address with the host that each one called.
export RAYFARM_WORKER_REDIS_URL="redis://:$password@127.0.0.1:$RAYFARM_REDIS_PORT"

exec rayfarm coordinator --host 0.0.0.0 "$@"
