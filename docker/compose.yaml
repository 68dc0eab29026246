# A broker, a worker with the plugin, an S3 server, and a connector from the topic "events" to the
# bucket "lake". docs/install.md has the commands.
name: parquetry

services:
  broker:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://broker:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@broker:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  s3:
    image: andrewgaul/s3proxy:4.1.1
    environment:
      S3PROXY_IDENTITY: local
      S3PROXY_CREDENTIAL: local-secret
    ports:
      - 127.0.0.1:9000:80

  worker:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    depends_on: [broker, s3]
    ports:
      - 127.0.0.1:8083:8083

  # Runs once: makes the bucket, then the connector as soon as the worker answers.
  setup:
    image: curlimages/curl:8.16.0
    depends_on: [worker]
    volumes:
      - ./events-to-s3.json:/events-to-s3.json:ro
    entrypoint: [sh, -ec]
    command:
      - |
        curl -sS --retry 60 --retry-delay 2 --retry-all-errors -X PUT \
          --aws-sigv4 aws:amz:us-east-1:s3 --user local:local-secret http://s3/lake
        curl -fsS --retry 60 --retry-delay 2 --retry-all-errors http://worker:8083/health
        curl -sS --json @/events-to-s3.json http://worker:8083/connectors
