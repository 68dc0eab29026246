package io.parquetry.connect.record.filter;

import io.parquetry.connect.record.Cell;

/** What a filter sees of the row that it is testing. */
public interface FilterScope {

  /** The value of one of {@link Filter#columns}. */
  Cell column(int number);

  Operands operands();
}
