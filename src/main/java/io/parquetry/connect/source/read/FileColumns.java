package io.parquetry.connect.source.read;

import io.parquetry.connect.path.HiveEscaping;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The top-level columns of a file: those stored in it, and those in its directories' names. */
final class FileColumns {
  private final ParquetFile file;
  private final Map<String, FileField> stored;
  private final Map<String, @Nullable String> directories = new LinkedHashMap<>();

  FileColumns(ParquetFile file, String path, String nullValue) {
    this.file = file;
    stored = Assemblers.byName(FileField.root(file.schema()).children());
    String[] levels = path.split("/", -1);
    for (int i = 0; i < levels.length - 1; i++) {
      int equals = levels[i].indexOf('=');
      if (equals > 0) {
        String value = levels[i].substring(equals + 1);
        boolean isNull = value.equals(nullValue) || value.equals(HiveEscaping.escape(nullValue));
        directories.put(
            HiveEscaping.unescape(levels[i].substring(0, equals)),
            isNull ? null : HiveEscaping.unescape(value));
      }
    }
    directories.keySet().removeAll(stored.keySet());
  }

  Set<String> stored() {
    return stored.keySet();
  }

  boolean isAllNull(String name) {
    return stored.containsKey(name) && file.isAllNull(name);
  }

  Set<String> inDirectories() {
    return directories.keySet();
  }

  /**
   * Reads a column as a field of {@code output.schema}.
   *
   * @throws SchemaMismatch if it cannot be
   */
  Assembler as(Field field) {
    return stored.containsKey(field.name()) || directories.containsKey(field.name())
        ? read(field.name(), field.schema(), Assemblers.PROJECTING)
        : Assemblers.missing(field);
  }

  /**
   * Reads a column with the schema that our footer has for it, unless it was changed to another.
   */
  Assembler preferably(String name, @Nullable Schema noted) {
    try {
      return read(name, noted, Assemblers.WHOLE);
    } catch (SchemaMismatch e) {
      return read(name, null, Assemblers.WHOLE);
    }
  }

  private Assembler read(String name, @Nullable Schema wanted, Assemblers assemblers) {
    FileField place = stored.get(name);
    if (place != null) {
      return assemblers.field(place, wanted);
    }
    Schema schema = wanted == null ? Schema.OPTIONAL_STRING_SCHEMA : wanted;
    String text = directories.get(name);
    if (text == null) {
      // Null and empty text are spelled alike, and only one of them fits a required field.
      return new Assembler.OfConstant(
          schema, () -> !schema.isOptional() && schema.type() == Schema.Type.STRING ? "" : null);
    }
    Function<Object, Object> convert =
        assemblers == Assemblers.WHOLE
            ? ValueConversions.undoing(Schema.STRING_SCHEMA, schema)
            : ValueConversions.between(Schema.STRING_SCHEMA, schema);
    return new Assembler.OfConstant(schema, () -> convert.apply(text));
  }
}
