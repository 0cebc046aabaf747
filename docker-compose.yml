# A whole farm on one machine, or the head of a larger one. See docs/docker.md.
#
#   docker compose up --scale worker=3
#   docker compose exec coordinator rayfarm token     then sign in at http://127.0.0.1:7400
services:
  redis:
    extends: { file: docker/services.yml, service: confined }
    image: redis:7
    user: redis
    # Its volume holds only the password that it makes up: the coordinator can rebuild the queue.
    command:
      - sh
      - -ec
      - |
        [ -s /data/password ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >/data/password
        chmod a+r /data/password
        exec redis-server - <<END
        requirepass $$(cat /data/password)
        maxmemory-policy noeviction
        save ""
        END
    ports:
      - ${RAYFARM_BIND:-127.0.0.1}:${RAYFARM_REDIS_PORT:-7401}:6379
    volumes:
      - redis:/data
    healthcheck:
      test: REDISCLI_AUTH=$$(cat /data/password) redis-cli ping | grep -q PONG
      interval: 3s
      start_period: 30s

  coordinator:
    extends: { file: docker/services.yml, service: confined }
    build: .
    command: [sh, docker/coordinator.sh]
    environment:
      RAYFARM_TOKEN: ${RAYFARM_TOKEN:-}
      RAYFARM_WORKER_TOKEN: ${RAYFARM_WORKER_TOKEN:-}
      RAYFARM_REDIS_PORT: ${RAYFARM_REDIS_PORT:-7401}
    ports:
      - ${RAYFARM_BIND:-127.0.0.1}:${RAYFARM_PORT:-7400}:7400
    volumes:
      - data:/var/lib/rayfarm/data
      - worker-token:/var/lib/rayfarm/shared
      - redis:/run/redis:ro
    depends_on:
      redis: { condition: service_healthy }
    # Bash can speak this much HTTP, for far less work than starting Node, which is needed only under --tls-cert.
    # That certificate names the head and not its loopback address, and the check sends no secret.
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - |
          exec 3<>/dev/tcp/127.0.0.1/7400 || exit 1
          (printf 'GET /healthz HTTP/1.0\r\n\r\n' >&3) && grep -q '200 OK' <&3 ||
            node -e 'https.get("https://127.0.0.1:7400/healthz", { rejectUnauthorized: false }, (answer) =>
              process.exit(answer.statusCode === 200 ? 0 : 1))'
      interval: 3s
      timeout: 10s
      start_period: 60s

  worker:
    extends: { file: docker/services.yml, service: worker }
    build: .
    environment:
      RAYFARM_URL: http://coordinator:7400
      RAYFARM_WORKER_TOKEN: ${RAYFARM_WORKER_TOKEN:-}
    volumes:
      - cache:/var/lib/rayfarm/cache
      - worker-token:/var/lib/rayfarm/shared:ro
      - redis:/run/redis:ro
    depends_on:
      coordinator: { condition: service_healthy }

volumes:
  data:
  cache:
  redis:
  worker-token:
