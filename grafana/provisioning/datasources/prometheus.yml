apiVersion: 1
datasources:
  - name: Prometheus
    uid: graphiti-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 30s # the scrape interval, from which Grafana derives $__rate_interval
