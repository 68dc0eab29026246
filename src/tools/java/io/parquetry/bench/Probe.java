package io.parquetry.bench;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** Watches the process in which a race's work is done. */
public interface Probe {

  /** This JVM. */
  Probe SELF =
      new Probe() {
        @Override
        public long cpuNanos() {
          return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
              .getProcessCpuTime();
        }

        @Override
        public long compilerNanos() {
          return TimeUnit.MILLISECONDS.toNanos(
              ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
        }
      };

  /** The CPU time of all threads, those of the garbage collector and the compiler included. */
  long cpuNanos();

  /** The time that the just-in-time compiler has taken, if that is known. */
  default long compilerNanos() {
    return 0;
  }

  /** Comes before each run. */
  default void reset() {}

  /** The most heap in use after any collection since {@link #reset}, if that is known. */
  default OptionalLong peakHeap() {
    return OptionalLong.empty();
  }
}
