# The gateway alone, beside a Graphiti service and a Neo4j that already run in Docker.
# It joins their network, where they reach it as http://gateway:8644. See docs/switch-over.md.
name: graphiti-gateway

include: [monitoring.yaml]

services:
  gateway:
    extends: {file: common.yaml, service: gateway}
    environment:
      GRAPHITI_URL: ${GRAPHITI_URL:?give the address of Graphiti on its Docker network in .env}
      NEO4J_URI: ${NEO4J_URI:?give the address of Neo4j on its Docker network in .env}
    networks: [default, graphiti]

networks:
  graphiti:
    name: ${GRAPHITI_NETWORK:?name the Docker network of Graphiti in .env}
    external: true

secrets:
  provider_api_key: {file: secrets/provider_api_key}
  gateway_token: {file: secrets/gateway_token}
  neo4j_password: {file: secrets/neo4j_password}

volumes:
  gateway-state:
