package io.parquetry.connect.record;

import java.util.IdentityHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans by the identity of the schema that they were compiled from. It is bounded. */
final class SchemaCache<S, P> {
  /** Past this, schemas are being made anew for each record, or most are no longer in use. */
  static final int LIMIT = 4096;

  private final Function<S, P> compiler;
  private final IdentityHashMap<S, P> plans = new IdentityHashMap<>();
  private @Nullable S lastSchema;
  private @Nullable P lastPlan;

  SchemaCache(Function<S, P> compiler) {
    this.compiler = compiler;
  }

  P get(S schema) {
    P plan = schema == lastSchema ? lastPlan : plans.get(schema);
    if (plan == null) {
      plan = compiler.apply(schema);
      if (plans.size() >= LIMIT) {
        plans.clear();
      }
      plans.put(schema, plan);
    }
    lastSchema = schema;
    lastPlan = plan;
    return plan;
  }
}
