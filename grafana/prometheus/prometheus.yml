global:
  scrape_interval: 30s
  evaluation_interval: 1m

rule_files:
  - alerts.yml

# The importer reports to the gateway, so this is the only target.
scrape_configs:
  - job_name: graphiti-gateway
    static_configs:
      - targets: ["gateway:8644"]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
