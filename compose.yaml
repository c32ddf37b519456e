# A hub on PostgreSQL. docs/install.md has the steps.
name: warpwatch

x-password: &password ${POSTGRES_PASSWORD:?put one in the file .env, such as from openssl rand -hex 24}

services:
  hub:
    build: .
    environment:
      DATABASE_URL: postgresql://warpwatch@database/warpwatch
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: *password
      WARPWATCH_PUBLIC_URL:
      WARPWATCH_TRUST_PROXY:
      WARPWATCH_ADMIN_TOKEN:
    ports:
      - ${WARPWATCH_PUBLISH:-4680}:4680
    volumes:
      - hub:/data
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 30s
    init: true
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

  database:
    image: postgres:18
    environment:
      POSTGRES_USER: warpwatch
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP: the server that first makes the database listens only on a socket, and then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=warpwatch]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256mb

volumes:
  hub:
  database:
