x-base: &base
  image: localhost/box:1
  stop_signal: SIGKILL
x-stored: &stored
  <<: *base
  volumes: [data:/data]

services:
  web:
    build: ./web
    stop_signal: SIGKILL
    command: >
      sh -c 'wget -qO /tmp/index.html http://store/ && echo "$$GREETING $$FROM_FILE #1" && exec httpd -f -h /tmp'
    environment: ["GREETING=${GREETING:-hello}"]
    env_file: web.env
    ports: ["80"]
    networks: [default, back]
    restart: "no"
    healthcheck:
      test: wget -qO- http://127.0.0.1/
      interval: 100ms
      start_period: 1m30s
    depends_on:
      db: { condition: service_healthy }
  db:
    <<: *stored
    command: [httpd, -f, -h, /data]
    read_only: true
    tmpfs: /tmp
    shm_size: 8mb
    networks:
      back: { aliases: [store] }
    healthcheck:
      test: [CMD, sh, -c, "wget -qO- http://127.0.0.1/"]
      interval: 0.1s
    depends_on:
      seed: { condition: service_completed_successfully }
  seed:
    <<: *stored
    network_mode: none
    command: sh -c 'echo -n seeded > /data/index.html'
  debug:
    <<: *base
    profiles: [debug]
    privileged: true

networks:
  back:
volumes:
  data:
