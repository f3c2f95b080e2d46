# The profile `monitoring` of both compose files.
services:
  prometheus:
    extends: {file: common.yaml, service: confined}
    profiles: [monitoring]
    image: prom/prometheus:v3.5.2
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=180d
      - --storage.tsdb.retention.size=2GB
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ../grafana/prometheus:/etc/prometheus:ro
      - prometheus-data:/prometheus

  alertmanager:
    extends: {file: common.yaml, service: confined}
    profiles: [monitoring]
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
    ports: ["127.0.0.1:${ALERTMANAGER_PORT:-9093}:9093"]
    volumes:
      - ../grafana/alertmanager:/etc/alertmanager:ro
      - alertmanager-data:/alertmanager

  grafana:
    extends: {file: common.yaml, service: unattended}
    profiles: [monitoring]
    image: grafana/grafana:12.3.5
    cap_drop: [ALL]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana_password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/graphiti-gateway.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    secrets: [grafana_password]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ../grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana-data:/var/lib/grafana

secrets:
  grafana_password: {file: secrets/grafana_password}

volumes:
  prometheus-data:
  alertmanager-data:
  grafana-data:
