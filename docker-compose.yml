# Needs two secrets in a file .env beside this one. docs/deployment.md says how to make it.
name: hopcontrol

x-role: &role
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://hopcontrol:${POSTGRES_PASSWORD:?see docs/deployment.md}@postgres/hopcontrol
    REDIS_URL: redis://:${POSTGRES_PASSWORD}@redis:6379/0
    HOPCONTROL_SECRET_KEY: ${HOPCONTROL_SECRET_KEY:?see docs/deployment.md}
    HOPCONTROL_HEARTBEAT_FILE: /tmp/heartbeat
  # Holds each git project's ${PROJECT_HOME}, so that any worker can take any job.
  volumes: [data:/var/lib/hopcontrol]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  init: true
  restart: unless-stopped
  # The 30 s of HOPCONTROL_DRAIN_SECONDS, and 10 s more.
  stop_grace_period: 40s

x-heartbeat: &heartbeat
  test: ["CMD-SHELL", "find $$HOPCONTROL_HEARTBEAT_FILE -newermt '30 seconds ago' | grep -q ."]
  interval: 10s
  start_period: 60s

services:
  web:
    <<: *role
    command: [hopcontrol, web, --host, 0.0.0.0]
    ports: ["${HOPCONTROL_LISTEN:-127.0.0.1:8080}:8080"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8080/healthz')
      interval: 10s
      start_period: 60s

  worker:
    <<: *role
    command: [hopcontrol, worker]
    healthcheck: *heartbeat

  beat:
    <<: *role
    command: [hopcontrol, beat]
    healthcheck: *heartbeat

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: hopcontrol
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP: the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hopcontrol]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  redis:
    image: redis:7
    # It holds only wake-ups. Jobs can reach it, so it asks for the database's password.
    command: [redis-server, --save, "", --requirepass, "${POSTGRES_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  database:
