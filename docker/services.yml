# What the services of both compose files have in common.
services:
  confined:
    init: true
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "3" }

  worker:
    extends: { service: confined }
    command: [sh, docker/worker.sh]
    cpus: ${RAYFARM_CPUS:-0}
    # The worker touches /tmp/alive for as long as the coordinator answers it.
    healthcheck:
      test: "[ -e /tmp/drained ] || find /tmp/alive -newermt '20 seconds ago' | grep -q ."
      interval: 5s
      start_period: 30s
