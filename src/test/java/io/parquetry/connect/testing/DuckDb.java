package io.parquetry.connect.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiConsumer;
import org.duckdb.DuckDBStruct;
import org.duckdb.JsonNode;

/**
 * DuckDB, as a reader that this project did not write. Values come as plain Java: a list as a List,
 * a struct or map as a Map in its own order, a blob as byte[], JSON as a String, a date as a
 * LocalDate, a timestamp as a LocalDateTime or, if it is in UTC, an Instant.
 */
public final class DuckDb {
  private static Connection connection;

  private DuckDb() {}

  /**
   * The table expression for a file, or for all Parquet files under a directory, joined by name.
   */
  public static String table(Path path) {
    String pattern = Files.isDirectory(path) ? path + "/**/*.parquet" : path.toString();
    return "read_parquet(" + literal(pattern) + ", union_by_name=true, hive_partitioning=false)";
  }

  public static String literal(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  /** Each row as a list of its values. */
  public static List<List<Object>> query(String sql) {
    List<List<Object>> rows = new ArrayList<>();
    run(sql, (names, row) -> rows.add(row));
    return rows;
  }

  /** Each row as a map from column name to value, in the order of the columns. */
  public static List<Map<String, Object>> records(String sql) {
    List<Map<String, Object>> records = new ArrayList<>();
    run(
        sql,
        (names, row) -> {
          Map<String, Object> record = new LinkedHashMap<>();
          for (int i = 0; i < names.size(); i++) {
            record.put(names.get(i), row.get(i));
          }
          records.add(record);
        });
    return records;
  }

  /** The first column of each row. */
  public static List<Object> column(String sql) {
    return query(sql).stream().map(row -> row.get(0)).toList();
  }

  /** The first column of the first row. */
  public static Object value(String sql) {
    return column(sql).get(0);
  }

  /** Each column's name and DuckDB type, in order. */
  public static Map<String, String> types(Path path) {
    Map<String, String> types = new LinkedHashMap<>();
    query("DESCRIBE SELECT * FROM " + table(path))
        .forEach(row -> types.put((String) row.get(0), (String) row.get(1)));
    return types;
  }

  public static void execute(String sql) {
    run(sql, (names, row) -> {});
  }

  private static synchronized void run(String sql, BiConsumer<List<String>, List<Object>> rows) {
    try (Statement statement = connection().createStatement()) {
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        List<String> names = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          names.add(result.getMetaData().getColumnLabel(i));
        }
        while (result.next()) {
          List<Object> row = new ArrayList<>();
          for (int i = 1; i <= names.size(); i++) {
            row.add(plain(result.getObject(i)));
          }
          rows.accept(names, row);
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException("DuckDB failed on: " + sql, e);
    }
  }

  private static Connection connection() throws SQLException {
    if (connection == null) {
      Properties properties = new Properties();
      properties.setProperty("autoinstall_known_extensions", "false");
      properties.setProperty("autoload_known_extensions", "false");
      // Tests write new files under old names, faster than a modification time shows.
      properties.setProperty("enable_external_file_cache", "false");
      connection = DriverManager.getConnection("jdbc:duckdb:", properties);
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET TimeZone = 'UTC'");
      }
    }
    return connection;
  }

  private static Object plain(Object value) throws SQLException {
    if (value instanceof Array array) {
      List<Object> list = new ArrayList<>();
      for (Object element : (Object[]) array.getArray()) {
        list.add(plain(element));
      }
      return list;
    } else if (value instanceof DuckDBStruct struct) {
      return plain(struct.getMap());
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        copy.put(plain(entry.getKey()), plain(entry.getValue()));
      }
      return copy;
    } else if (value instanceof Blob blob) {
      return blob.getBytes(1, (int) blob.length());
    } else if (value instanceof java.time.OffsetDateTime time) {
      return time.toInstant();
    } else if (value instanceof java.sql.Timestamp time) {
      return time.toLocalDateTime();
    }
    return value instanceof JsonNode ? value.toString() : value;
  }
}
