# Build from the repository's root: docker build -f docker/Dockerfile --target gateway .
FROM python:3.13.15-slim-bookworm AS python


FROM python AS install
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/venv
RUN pip --python /opt/venv/bin/python install -c constraints.txt '.[mcp]'


FROM install AS install-graphiti
RUN pip --python /opt/venv/bin/python install -c constraints.txt '.[graphiti]'


FROM python AS runtime
# Each program makes a private folder inside these two, whichever user it runs as.
RUN useradd --uid 10001 --user-group --no-create-home graphiti \
 && install -d -m 1777 /state /cache
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1 XDG_STATE_HOME=/state XDG_CACHE_HOME=/cache
USER 10001:10001


# The bundled Graphiti service. Its first start downloads the embedding model into /cache.
FROM runtime AS graphiti
COPY --from=install-graphiti /opt/venv /opt/venv
ENV GRAPHITI_HOST=0.0.0.0
EXPOSE 8645
HEALTHCHECK --interval=30s --timeout=10s --start-period=10m \
  CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.getenv('GRAPHITI_PORT') or 8645)); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["graphiti-gateway", "graphiti"]


# The gateway and the importer.
FROM runtime AS gateway
COPY --from=install /opt/venv /opt/venv
ENV GATEWAY_HOST=0.0.0.0
EXPOSE 8644
# Not /ready: a provider that is down does not make this container unhealthy.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
  CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.getenv('GATEWAY_PORT') or 8644)); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["graphiti-gateway", "serve"]
