package io.parquetry.connect.record;

import io.parquetry.connect.types.TypeMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Which columns a record has in its file.
 *
 * @param members those that the user listed
 * @param binaryHeaders whether headers are known to arrive as bytes, before any has been seen
 */
public record ShapeSettings(
    FormatAs formatAs,
    boolean changeColumns,
    List<Member> members,
    TypeMapping mapping,
    Tombstones tombstones,
    boolean binaryHeaders) {

  public static final ShapeSettings DEFAULTS =
      new ShapeSettings(
          FormatAs.RECORD, true, List.of(), TypeMapping.PORTABLE, Tombstones.SKIP, false);

  /** The column that is true for a tombstone. */
  static final String TOMBSTONE_FLAG = "_tombstone";

  private static final List<Member> CHANGE_COLUMNS =
      Member.parseAll(
          "_op=metadata.OperationName,_changed_at=metadata.TimeStamp,_unavailable=metadata.UnavailableColumns,_partition=partition,_offset=offset");
  private static final Member KEY = new Member("_key", Selector.parse("key"));

  /** The layouts. All but {@link #RECORD} take change events. */
  public enum FormatAs {
    RECORD,
    MAP,
    NATIVE,
    TABLE
  }

  /** What becomes of a record whose value is null. */
  public enum Tombstones {
    SKIP,
    FAIL,
    WRITE
  }

  public ShapeSettings {
    members = List.copyOf(members);
  }

  /** A sentence about two columns of one name, where the settings alone show it. */
  public Optional<String> collision() {
    List<String> fixed =
        switch (formatAs) {
          case MAP -> MapLayout.NAMES;
          case NATIVE -> NativeBody.NAMES;
          case RECORD, TABLE -> List.of();
        };
    ColumnNames names = new ColumnNames();
    fixed.forEach(name -> names.reserve(name, "the layout's column '" + name + "'"));
    return names.add(this);
  }

  /** The user's members, among those that other settings add, in the order of their columns. */
  List<Member> allMembers() {
    List<Member> all = new ArrayList<>();
    if (formatAs == FormatAs.TABLE && changeColumns) {
      all.addAll(CHANGE_COLUMNS);
    }
    all.addAll(members);
    if (tombstones == Tombstones.WRITE && members.stream().noneMatch(Member::takesKey)) {
      all.add(KEY);
    }
    return all;
  }
}
