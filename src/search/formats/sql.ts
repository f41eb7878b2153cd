import { lines, type Format } from './format.js';

export const SQL: Format = {
  extension: 'sql',
  samples: lines(String.raw`
SELECT 1 AS a, 'text' AS b, 2.5 * (3 + 4) AS c, NULL AS d
CREATE TABLE IF NOT EXISTS t (a INTEGER PRIMARY KEY, b TEXT NOT NULL DEFAULT 'x', c REAL CHECK (c > 0), d BLOB UNIQUE)
CREATE TABLE IF NOT EXISTS t (a, b, c, d); INSERT INTO t (b, c) VALUES ('x', 1.5), ('y', 2); UPDATE t SET c = c + 1 WHERE b = 'x'; SELECT * FROM t; DELETE FROM t WHERE c > 2
INSERT INTO t (a, b) VALUES (1, 'x') ON CONFLICT (a) DO UPDATE SET b = excluded.b RETURNING a, b
SELECT a, b FROM t WHERE a BETWEEN 1 AND 9 OR b IS NOT NULL ORDER BY b DESC LIMIT 5 OFFSET 1
CREATE TABLE u (a INT REFERENCES t (a) ON DELETE CASCADE, b VARCHAR(9), PRIMARY KEY (a, b)); CREATE INDEX i ON u (b DESC) WHERE a > 0; ALTER TABLE u ADD COLUMN c INT; ALTER TABLE u RENAME TO w; DROP TABLE w
CREATE TABLE s (a, b); CREATE VIEW v AS SELECT a FROM s; CREATE TRIGGER g AFTER INSERT ON s BEGIN UPDATE s SET b = new.a; END; INSERT INTO s VALUES (1, 2); SELECT * FROM v; DROP VIEW v; DROP TABLE s
BEGIN; SAVEPOINT a; ROLLBACK TO a; RELEASE a; COMMIT
SELECT ? AS a, ? + 1 AS b
SELECT :a AS a, @b AS b, $c AS c
SELECT x'00ff', 9007199254740993, -1.5e10, '', 'é''s', TRUE, CAST('1' AS INTEGER), 7 % 2, 1 << 4, ~1, 'a' || 'b' /* note */
SELECT CASE WHEN 1 < 2 THEN 'a' ELSE 'b' END, coalesce(NULL, 1), nullif(1, 1), 'abc' LIKE 'a%' ESCAPE '!', 1 IN (1, 2), EXISTS (SELECT 1)
SELECT length('abc'), upper('a'), lower('A'), substr('abc', 2, 1), trim(' a '), replace('aba', 'a', 'c'), abs(-1), round(1.55, 1), date('2000-01-31')
WITH p (a, b) AS (VALUES (1, 'x'), (2, 'y'), (2, 'z')) SELECT a, count(*), sum(a), avg(a), min(b), max(b) FROM p GROUP BY a HAVING count(DISTINCT b) > 0 ORDER BY 2
WITH p (a) AS (VALUES (1), (2)) SELECT DISTINCT x.a, y.a FROM p x LEFT JOIN p y ON x.a < y.a CROSS JOIN p z WHERE x.a IN (SELECT a FROM p)
WITH p (a) AS (VALUES (1), (2), (3)) SELECT row_number() OVER (ORDER BY a), sum(a) OVER (PARTITION BY a % 2 ORDER BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), lag(a, 1) OVER () FROM p
WITH RECURSIVE n (a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM n LIMIT 5) SELECT a FROM n EXCEPT SELECT 2 INTERSECT SELECT 3 UNION SELECT 4
EXPLAIN SELECT json_array(1, 'a'), json_object('a', 1) FROM (SELECT 1) AS a
`),
};
