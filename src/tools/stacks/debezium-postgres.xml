<?xml version="1.0" encoding="UTF-8"?>
<!-- Debezium's PostgreSQL connector, which tests install beside this plugin. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.parquetry.stacks</groupId>
  <artifactId>debezium-postgres</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-postgres</artifactId>
      <version>3.7.1.Final</version>
    </dependency>
  </dependencies>
</project>
