# Alerts reach no one until the receiver is filled in: uncomment one of its two examples.
# Then run `docker compose restart alertmanager`.
route:
  receiver: operator
  group_by: [alertname]
  repeat_interval: 24h

receivers:
  - name: operator
    # webhook_configs:
    #   - url: https://example.org/your-hook
    # email_configs:
    #   - to: you@example.org
    #     from: alerts@example.org
    #     smarthost: smtp.example.org:587
    #     auth_username: alerts@example.org
    #     auth_password_file: /run/secrets/smtp_password
    #     send_resolved: true
