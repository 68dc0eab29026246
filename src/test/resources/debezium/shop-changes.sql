-- What happens after Debezium's snapshot. Each statement is a transaction.
SELECT setseed(0.5);
UPDATE orders SET price = 1 WHERE id = 1002;
TRUNCATE orders;
CALL add_orders(1, 200);
UPDATE orders SET price = price / 3, paid = NOT paid WHERE random() < 0.5;
DELETE FROM orders WHERE random() < 0.15 AND id > 12;
UPDATE orders SET notes = large() WHERE random() < 0.2;
UPDATE orders SET notes = NULL WHERE random() < 0.1 AND id > 12;

ALTER TABLE orders ADD COLUMN status varchar(20);
ALTER TABLE orders ALTER status SET DEFAULT 'n/a';
CALL add_orders(201, 240);
UPDATE orders SET status = 'sent' WHERE random() < 0.4;
UPDATE orders SET status = NULL WHERE random() < 0.2;

-- Keys change while the large column is untouched: twice for one row, and to a key that was in use.
UPDATE orders SET id = 503 WHERE id = 3;
UPDATE orders SET id = 603 WHERE id = 503;
DELETE FROM orders WHERE id = 9;
UPDATE orders SET id = 9 WHERE id = 6;
UPDATE orders SET weight = 0 WHERE id IN (9, 12, 603);
CALL add_orders(3, 3);

UPDATE attachments SET touched = true;
-- The test waits for this row.
CALL add_orders(999, 999);
