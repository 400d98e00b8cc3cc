# Needs POSTGRES_PASSWORD and REDIS_PASSWORD in .env, where any WELLHEARD_ setting may go too.
# See docs/deployment.md.
name: wellheard

x-wellheard: &wellheard
  init: true
  env_file:
    - path: .env
      required: false
  environment: &environment
    WELLHEARD_DATABASE_URL: postgresql+psycopg://wellheard:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/wellheard
    WELLHEARD_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    WELLHEARD_DATA_DIR: /data
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: wellheard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the image first runs a short-lived server on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wellheard]
      interval: 5s
      retries: 12
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12
    restart: unless-stopped

  migrate:
    <<: *wellheard
    build: {context: ., target: api}
    command: [wellheard, migrate]
    depends_on:
      postgres: {condition: service_healthy}
    restart: "no"

  api:
    <<: *wellheard
    build: {context: ., target: api}
    # A key printed here would stay in Docker's log.
    command: [wellheard, serve, --host, 0.0.0.0, --port, "8000", --no-first-key]
    environment:
      <<: *environment
      # Only this host can reach the port, so its proxy's X-Forwarded headers can be trusted.
      FORWARDED_ALLOW_IPS: "*"
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s
    stop_grace_period: 30s

  worker:
    <<: *wellheard
    build:
      context: .
      target: worker
      args:
        TORCH_INDEX_URL: ${TORCH_INDEX_URL:-}
    command: [wellheard, worker]
    volumes: ["data:/data", "models:/models"]
    healthcheck:
      test: [CMD, wellheard, worker, --check]
      interval: 60s
      # The first start downloads the models.
      start_period: 10m
    stop_grace_period: 15m

volumes:
  postgres:
  redis:
  data:
  models:
