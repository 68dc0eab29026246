# A stock Connect worker with the plugin. Build from the top directory:
#   docker build -f docker/Dockerfile -t parquetry .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -Dmaven.test.skip -DskipTests package
WORKDIR /plugins
RUN jar xf /source/target/components/packages/*.zip

FROM apache/kafka:4.4.0
COPY --from=build /plugins /opt/connect/plugins
COPY docker/worker.properties /opt/connect/worker.properties
EXPOSE 8083
CMD ["/opt/kafka/bin/connect-distributed.sh", "/opt/connect/worker.properties"]
