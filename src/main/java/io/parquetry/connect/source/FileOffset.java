package io.parquetry.connect.source;

import io.parquetry.connect.storage.StoredFile;
import java.util.List;
import java.util.Map;

/**
 * How far a file has been read: the offset of the source partition {@code {"file": path}}. It
 * belongs to the file, not to a task, so any task can go on from it.
 *
 * @param rows how many rows are behind, sent or filtered out
 * @param length with the next two, which file of this name is meant; -1 in an offset that a person
 *     wrote
 * @param reported whether the file went to {@code rejected.topic} as unreadable
 */
record FileOffset(
    long rows, boolean done, long length, long modified, long checksum, boolean reported) {
  static final String FILE = "file";
  static final FileOffset START = new FileOffset(0, false, -1, -1, -1, false);

  static Map<String, String> partition(String path) {
    return Map.of(FILE, path);
  }

  static FileOffset parse(Map<String, ?> stored) {
    OffsetFields fields =
        new OffsetFields(
            stored, List.of("rows", "done", "length", "modified", "checksum", "reported"));
    return new FileOffset(
        fields.number("rows", 0),
        fields.flag("done"),
        fields.number("length", -1),
        fields.number("modified", -1),
        fields.number("checksum", -1),
        fields.flag("reported"));
  }

  Map<String, Object> toMap() {
    return Map.of(
        OffsetFields.VERSION_KEY,
        OffsetFields.VERSION,
        "rows",
        rows,
        "done",
        done,
        "length",
        length,
        "modified",
        modified,
        "checksum",
        checksum,
        "reported",
        reported);
  }

  /** Whether a listing alone shows that this is the file that was read. */
  boolean describes(StoredFile file) {
    return length < 0 || (length == file.length() && modified == file.modifiedMillis());
  }

  /** Where to go on in a file with this footer: at its start, if it has replaced the one read. */
  FileOffset in(StoredFile file, long footerChecksum) {
    boolean same = checksum < 0 || checksum == footerChecksum;
    return new FileOffset(
        same ? rows : 0,
        same && done,
        file.length(),
        file.modifiedMillis(),
        footerChecksum,
        reported && describes(file));
  }

  FileOffset at(long row, boolean isEnd) {
    return new FileOffset(row, isEnd, length, modified, checksum, false);
  }

  /** Not done, whatever was before: if the file is mended, its checksum decides where to go on. */
  FileOffset asReported(StoredFile file) {
    return new FileOffset(rows, false, file.length(), file.modifiedMillis(), checksum, true);
  }
}
