FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/hopcontrol && /opt/hopcontrol/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/hopcontrol/bin/pip install --no-cache-dir -c requirements.txt ".[all]"

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends git git-lfs openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home hop \
    && install -d -o hop -g hop -m 700 /var/lib/hopcontrol /home/hop/.cache /home/hop/.config /home/hop/.duckdb
COPY --from=build /opt/hopcontrol /opt/hopcontrol
ENV PATH=/opt/hopcontrol/bin:$PATH HOPCONTROL_DATA_DIR=/var/lib/hopcontrol
USER 10001
WORKDIR /home/hop
VOLUME /var/lib/hopcontrol
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8080/healthz')"]
CMD ["hopcontrol", "serve", "--host", "0.0.0.0"]
