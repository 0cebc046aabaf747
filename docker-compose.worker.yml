# A machine that works for a farm whose head is elsewhere. See docs/docker.md.
#
#   RAYFARM_URL=http://HEAD:7400 RAYFARM_WORKER_TOKEN=TOKEN docker compose -f docker-compose.worker.yml up -d
services:
  worker:
    extends: { file: docker/services.yml, service: worker }
    build: .
    environment:
      RAYFARM_URL: ${RAYFARM_URL:?Set it to the address of the head, such as http://192.168.1.10:7400}
      RAYFARM_WORKER_TOKEN: ${RAYFARM_WORKER_TOKEN:?Set it to the worker token of the head}
      RAYFARM_WORKER_NAME: ${RAYFARM_WORKER_NAME:-}
    volumes:
      - cache:/var/lib/rayfarm/cache

volumes:
  cache:
