apiVersion: 1
providers:
  - name: graphiti-gateway
    type: file
    options:
      path: /etc/grafana/dashboards
