# UPSTREAM=https://api.example/v1 ADMIN_TOKEN=... docker compose -f config/deploy/compose.yaml up --build
services:
  winnow:
    build: ../..
    image: winnow:0.3.0
    environment:
      WINNOW_CONFIG: /etc/winnow/winnow.yaml
      WINNOW_UPSTREAM: ${UPSTREAM:?set UPSTREAM to the base URL of your API}
      WINNOW_ADMIN_TOKEN: ${ADMIN_TOKEN:-}
      WINNOW_LOG: json
    volumes:
      # The folder and not the file: a mounted file keeps its old content when an editor replaces it.
      - ..:/etc/winnow:ro
    ports:
      - "4800:4800"
      - "127.0.0.1:4801:4801"
    read_only: true
    cap_drop: [ALL]
    mem_limit: 1g
    # Longer than timeouts.shutdown.
    stop_grace_period: 25s
    restart: unless-stopped
