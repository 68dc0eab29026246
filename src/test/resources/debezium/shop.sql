-- The database before Debezium's snapshot.
CREATE EXTENSION hstore;
CREATE TABLE orders (
  id integer PRIMARY KEY, price numeric(12,2), ratio numeric, weight float8, paid boolean NOT NULL,
  created_tz timestamptz, created_ts timestamp, day date, tod time, uid uuid NOT NULL,
  doc jsonb NOT NULL, tags text[], bin bytea, notes text);
-- Out of line and uncompressed, so that a few kilobytes are surely left out of an update's log entry.
ALTER TABLE orders ALTER notes SET STORAGE EXTERNAL;

CREATE FUNCTION large() RETURNS text LANGUAGE sql AS $$ SELECT repeat(md5(random()::text), 200) $$;

CREATE PROCEDURE add_orders(first_id integer, last_id integer) LANGUAGE sql AS $$
  INSERT INTO orders (id, price, ratio, weight, paid, created_tz, created_ts, day, tod, uid, doc, tags, bin, notes)
  SELECT id, (random() - 0.5) * 1e9, CASE WHEN id % 5 > 0 THEN random()::numeric / 7 END, random() * 1e3,
    random() < 0.5, to_timestamp((random() - 0.3) * 4e9), to_timestamp((random() - 0.3) * 4e9),
    date '1960-01-01' + (random() * 30000)::integer, time '00:00' + random() * interval '1 day',
    md5(id::text)::uuid, jsonb_build_object('n', id, 'a', '[true, null]'::jsonb),
    CASE WHEN id % 4 > 0 THEN ARRAY['x', NULL, 'żółć'] ELSE '{}' END, decode(md5(random()::text), 'hex'),
    CASE id % 3 WHEN 0 THEN large() WHEN 1 THEN 'small' END
  FROM generate_series(first_id, last_id) AS id
$$;

SELECT setseed(0.25);
CALL add_orders(1001, 1020);

-- One large column of each type for which Debezium has a placeholder of its own.
CREATE TABLE attachments (
  id integer PRIMARY KEY, touched boolean, body text, bin bytea, doc jsonb, words text[], ints integer[],
  longs bigint[], uids uuid[], pairs hstore);
ALTER TABLE attachments ALTER body SET STORAGE EXTERNAL, ALTER bin SET STORAGE EXTERNAL,
  ALTER doc SET STORAGE EXTERNAL, ALTER words SET STORAGE EXTERNAL, ALTER ints SET STORAGE EXTERNAL,
  ALTER longs SET STORAGE EXTERNAL, ALTER uids SET STORAGE EXTERNAL, ALTER pairs SET STORAGE EXTERNAL;
INSERT INTO attachments
SELECT 1, false, large(), large()::bytea, to_jsonb(large()), ARRAY[large()], array_agg(n), array_agg(n::bigint),
  array_agg(md5(n::text)::uuid), hstore('k', large())
FROM generate_series(1, 2000) AS n;
