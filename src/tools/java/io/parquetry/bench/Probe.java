package io.parquetry.bench;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.OptionalLong;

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
        public void reset() {
          // Asking for a collection would also shrink the heap, if this flag let it.
          var flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
          flags.setVMOption("MaxHeapFreeRatio", "100");
          System.gc();
        }
      };

  /** The CPU time of all threads, those of the garbage collector and the compiler included. */
  long cpuNanos();

  /** Collects the garbage of earlier runs, so that no side pays for another. */
  void reset();

  /** The most heap in use after any collection since {@link #reset}, if that is known. */
  default OptionalLong peakHeap() {
    return OptionalLong.empty();
  }
}
