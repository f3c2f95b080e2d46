# The whole stack. See docs/operations.md.
#
# Gateway and service call each other, so neither waits for the other, nor for Neo4j:
# each starts alone and turns ready when its neighbours are there.
name: graphiti-gateway

include: [monitoring.yaml]

services:
  neo4j:
    extends: {file: common.yaml, service: unattended}
    image: neo4j:5.26.30-community
    environment:
      NEO4J_AUTH_FILE: /run/secrets/neo4j_auth
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_db_tx__log_rotation_retention__policy: 256M size
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-1G}
      NEO4J_server_jvm_additional: -XX:+ExitOnOutOfMemoryError # so that it is restarted
    secrets: [neo4j_auth]
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["neo4j-data:/data", "neo4j-logs:/logs"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:7474"]
      start_period: 2m
    stop_grace_period: 2m

  graphiti-service:
    extends: {file: common.yaml, service: configured}
    build: {context: .., dockerfile: docker/Dockerfile, target: graphiti}
    environment:
      GRAPHITI_HOST: 0.0.0.0
      GRAPHITI_PORT: "8645"
      GATEWAY_URL: http://gateway:8644
      NEO4J_URI: bolt://neo4j:7687
      MODEL_NAME: ${MODEL_NAME:-}
      # No default: if an upgrade changed it, everything would be embedded again.
      EMBED_MODEL: ${EMBED_MODEL:?name an embedding model in .env}
      GRAPHITI_STATE_DIR: /state/graphiti
      # Named one by one, so that no provider's key comes along from .env.
      EXTRACTION: ${EXTRACTION:-}
      EXTRACT_CHARS: ${EXTRACT_CHARS:-}
      EPISODE_CONTEXT: ${EPISODE_CONTEXT:-}
      STRUCTURED_OUTPUT: ${STRUCTURED_OUTPUT:-}
      MAX_OUTPUT_TOKENS: ${MAX_OUTPUT_TOKENS:-}
      EMBED_BASE_URL: ${EMBED_BASE_URL:-}
      EMBED_API_KEY: ${EMBED_API_KEY:-}
      EMBED_API_KEY_FILE: ${EMBED_API_KEY_FILE:-}
      NEO4J_USER: ${NEO4J_USER:-}
      NEO4J_DATABASE: ${NEO4J_DATABASE:-}
    volumes: ["embedding-models:/cache", "graphiti-state:/state"]

  gateway:
    extends: {file: common.yaml, service: gateway}
    environment:
      GRAPHITI_URL: http://graphiti-service:8645
      NEO4J_URI: bolt://neo4j:7687

  importer:
    extends: {file: common.yaml, service: confined}
    build: {context: .., dockerfile: docker/Dockerfile, target: gateway}
    user: ${VAULT_OWNER:-10001:10001}
    # These outrank the file's own values, so a file written for the host works as it is.
    entrypoint:
      - graphiti-import
      - --config=/config/importer
      - --vault=/vault
      - --db=/state/graphiti-import/queue.db
      - --url=http://gateway:8644
    command: [run, "--every=${IMPORT_EVERY:-5m}"]
    environment:
      GATEWAY_TOKEN_FILE: /run/secrets/gateway_token
    secrets: [gateway_token]
    volumes:
      - importer-state:/state
      - type: bind
        source: ${VAULT:?give the path of the vault in .env}
        target: /vault
        read_only: true
        bind: {create_host_path: false}
      - type: bind
        source: ${IMPORTER_CONFIG:-./importer.toml}
        target: /config/importer
        read_only: true
        bind: {create_host_path: false}
    healthcheck: {disable: true} # it serves nothing; the alert ImporterNotRunning watches it

secrets:
  provider_api_key: {file: secrets/provider_api_key}
  gateway_token: {file: secrets/gateway_token}
  neo4j_password: {file: secrets/neo4j_password}
  neo4j_auth: {file: secrets/neo4j_auth}

volumes:
  neo4j-data:
  neo4j-logs:
  embedding-models:
  gateway-state:
  graphiti-state:
  importer-state:
