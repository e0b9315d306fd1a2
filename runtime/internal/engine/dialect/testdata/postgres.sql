-- checked get_item {"id":1}
SELECT "items"."id","items"."created_at","items"."updated_at","items"."deleted_at","items"."org_id","items"."refused","items"."marker","items"."title","items"."note","items"."code","items"."status","items"."grade","items"."score","items"."big","items"."ratio","items"."weight","items"."price","items"."done","items"."due_at","items"."day","items"."seen","items"."span","items"."salary","items"."owner_id" FROM "items" WHERE ((org_id = $1) AND ("items"."id" = $2)) AND ("items"."deleted_at" IS NULL) LIMIT 1;
-- int 1, int 1

-- trusted get_person {"login":"name 1"}
SELECT "people"."id","people"."login","people"."name","people"."badge" FROM "people" WHERE ((org_id = $1) AND ("people"."login" = $2)) LIMIT 1;
-- int 1, text name 1

-- trusted get_slot {"aisle":"name 1","level":0}
SELECT "slots"."aisle","slots"."level","slots"."text" FROM "slots" WHERE ((org_id = $1) AND (("slots"."aisle" = $2) AND ("slots"."level" = $3))) LIMIT 1;
-- int 1, text name 1, int 0

-- trusted get_gadget {"id":"00000000-0000-0000-0000-000000000001"}
SELECT "gadgets"."id","gadgets"."name" FROM "gadgets" WHERE ((org_id = $1) AND ("gadgets"."id" IN ($2,$3,$4,$5))) LIMIT 1;
-- int 1, text 00000000-0000-0000-0000-000000000001, text 00000000000000000000000000000001, text 00000000-0000-0000-0000-000000000001, text 00000000000000000000000000000001

-- trusted get_node {"id":1}
SELECT "nodes"."id","nodes"."org_id","nodes"."created_at","nodes"."quota","nodes"."used","nodes"."alias","nodes"."expires","nodes"."credit","nodes"."retired","nodes"."tags","nodes"."ports","nodes"."notes","nodes"."host","nodes"."typed","nodes"."extra",CAST(("nodes"."quota" - "nodes"."used") AS bigint) AS agentkit_0,CAST(CAST((upper("nodes"."alias")) AS text) AS text) COLLATE "C" AS agentkit_1,CAST(CAST(("nodes"."used" / 4e0) AS float8) AS float8) AS agentkit_2,CAST(("nodes"."used" * 0.25) AS numeric) AS agentkit_3,CAST(("nodes"."used" >= "nodes"."quota") AS boolean) AS agentkit_4,(coalesce("nodes"."retired", "nodes"."created_at")) AS agentkit_5,CAST((CASE WHEN jsonb_typeof((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'app'->'version')) IN ('string') THEN ((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'app'->'version')#>>'{}') END) AS text) COLLATE "C" AS agentkit_6,(CASE WHEN jsonb_typeof((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')) IN ('number') THEN CASE WHEN abs(CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric))<1e19 THEN CASE WHEN CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric)=floor(CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric)) AND CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric) AS bigint) END END END) AS agentkit_7,CAST((CASE WHEN jsonb_typeof(("nodes"."typed"->'app'->'version')) IN ('string') THEN (("nodes"."typed"->'app'->'version')#>>'{}') END) AS text) COLLATE "C" AS agentkit_8,CAST((CASE WHEN jsonb_typeof(("nodes"."extra"->'a'->'v')) IN ('string') THEN (("nodes"."extra"->'a'->'v')#>>'{}') END) AS text) COLLATE "C" AS agentkit_9,(CASE WHEN jsonb_typeof(("nodes"."extra"->'a'->'v')) IN ('number') THEN CASE WHEN abs(CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric))<1e19 THEN CASE WHEN CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric)=floor(CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric)) AND CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric) AS bigint) END END END) AS agentkit_10,CAST((CASE WHEN jsonb_typeof(("nodes"."extra"->'a'->'v')) IN ('number') THEN CASE WHEN abs(CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric))=0 OR abs(CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric)) BETWEEN 5e-324 AND 1.7976931348623157e308 THEN CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS float8) END END) AS float8) AS agentkit_11,(CASE WHEN jsonb_typeof(("nodes"."extra"->'a'->'v')) IN ('number') OR jsonb_typeof(("nodes"."extra"->'a'->'v')) IN ('string') AND (("nodes"."extra"->'a'->'v')#>>'{}') ~ '^-{0,1}(0|[1-9][0-9]*)([.][0-9]+){0,1}$' THEN CASE WHEN abs(CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric))<1e35 THEN CAST((("nodes"."extra"->'a'->'v')#>>'{}') AS numeric) END END) AS agentkit_12,(CASE WHEN jsonb_typeof(("nodes"."extra"->'a'->'v')) IN ('boolean') THEN (("nodes"."extra"->'a'->'v')#>>'{}')='true' END) AS agentkit_13,(CASE WHEN jsonb_typeof(("nodes"."extra"->'a'->'v')) IN ('string') THEN CASE WHEN (("nodes"."extra"->'a'->'v')#>>'{}') ~ '^(([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)T([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]{1,9}){0,1}(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$' THEN CAST(regexp_replace((("nodes"."extra"->'a'->'v')#>>'{}'),'([.][0-9]{6})[0-9]+',E'\\1') AS timestamptz) END END) AS agentkit_14 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND ("nodes"."id" = $2)) LIMIT 1;
-- int 1, int 1

-- trusted list_items {}
SELECT "items"."id","items"."title","items"."note","items"."code","items"."status","items"."grade","items"."score","items"."big","items"."ratio","items"."weight","items"."price","items"."done","items"."created_at","items"."due_at","items"."day","items"."seen","items"."span","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $2;
-- int 1, int 21

-- trusted list_items {"fields":["id"],"filter":{"title":"name 1","status":["open","closed"],"grade":"low","code":{"ne":"x"},"done":false}}
SELECT "items"."id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1) AND (("items"."title" = $2) AND (NOT ("items"."code" = $3) OR "items"."code" IS NULL) AND ("items"."status" IN ($4,$5)) AND ("items"."grade" = CAST($6 AS bigint)) AND ("items"."done" = $7 OR "items"."done" IS NULL))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $8;
-- int 1, text name 1, text x, text open, text closed, int 1, bool false, int 21

-- trusted list_items {"fields":["id"],"filter":{"score":{"gt":1,"lte":9},"big":{"not_in":[1,2]},"ratio":0.1,"weight":{"lt":2.5},"price":{"gte":"1.25"},"span":{"gt":"1h"}}}
SELECT "items"."id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1) AND (("items"."score" > CAST($2 AS bigint)) AND ("items"."score" <= CAST($3 AS bigint)) AND (NOT ("items"."big" IN ($4,$5)) OR "items"."big" IS NULL) AND ("items"."ratio" >= CAST($6 AS numeric) AND "items"."ratio" < CAST($7 AS numeric)) AND ("items"."weight" < CAST($8 AS numeric)) AND ("items"."price" >= CAST($9 AS numeric)) AND ("items"."span" > $10))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $11;
-- int 1, int 1, int 9, int 1, int 2, text 0.09999999776482582092285156896234853557052870993, text 0.1000000052154064178466796810376514644294712901, text 2.499999999999999777955395074968691530087677504, text 1.25, int 3600000000000, int 21

-- trusted list_items {"fields":["id"],"filter":{"created_at":"2026-03-01","due_at":{"is_null":true},"day":{"gte":"2026-03-01"},"seen":{"lt":"2026-03-01T10:00:00Z"}}}
SELECT "items"."id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1) AND (("items"."created_at" >= $2 AND "items"."created_at" < $3) AND ("items"."due_at" IS NULL) AND ("items"."day" >= CAST($4 AS date)) AND ("items"."seen" < $5 OR "items"."seen" IS NULL))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $6;
-- int 1, time 2026-03-01T00:00:00Z, time 2026-03-02T00:00:00Z, text 2026-03-01, int 1772359200000, int 21

-- trusted list_items {"fields":["id"],"filter":{"or":[{"status":"open"},{"score":{"gt":{"field":"big"}}},{"title":{"eq":{"field":"code"}}}]}}
SELECT "items"."id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1) AND (("items"."status" = $2) OR ("items"."score" > "items"."big" OR "items"."big" IS NULL AND ("items"."score" > CAST($3 AS bigint))) OR (COALESCE(CAST("items"."title" AS text) COLLATE "C",'') = CAST("items"."code" AS text) COLLATE "C" OR "items"."title" IS NULL AND ("items"."code" = $4)))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $5;
-- int 1, text open, int 0, text , int 21

-- trusted list_odds {"fields":["id"],"filter":{"uid":"00000000-0000-0000-0000-000000000001","ref":"00000000-0000-0000-0000-000000000002","mood":"sad","small":1.5,"shout":"A","boxed":"b","naive":{"gte":"2026-03-01T00:00:00Z"}}}
SELECT "odds"."id","odds"."id" AS agentkit_0 FROM "odds" WHERE ((org_id = $1) AND (("odds"."uid" IN ($2,$3,$4,$5)) AND ("odds"."ref" = $6) AND ("odds"."shout" = $7) AND ("odds"."boxed" = $8) AND ("odds"."mood" = $9) AND ("odds"."small" >= CAST($10 AS float8) AND "odds"."small" < CAST($11 AS float8)) AND ("odds"."naive" >= $12))) ORDER BY "odds"."id" LIMIT $13;
-- int 1, text 00000000-0000-0000-0000-000000000001, text 00000000000000000000000000000001, text 00000000-0000-0000-0000-000000000001, text 00000000000000000000000000000001, text 00000000-0000-0000-0000-000000000002, text a, text "b", text sad, float 1.4999999403953552, float 1.5000000596046448, text 2026-03-01 00:00:00, int 26

-- trusted list_entries {"fields":["id"],"filter":{"id":18446744073709551615,"total":"1.50","booked":"2026-03-01","memo":"m","paid":true,"legacy":"é😀","raw":"r","born":"2026-03-01"}}
SELECT "entries"."id","entries"."id" AS agentkit_0 FROM "entries" WHERE ((("entries"."id" = CAST($1 AS numeric)) AND ("entries"."total" = CAST($2 AS numeric)) AND ("entries"."booked" >= $3 AND "entries"."booked" < $4) AND ("entries"."memo" = $5) AND ("entries"."paid" = $6) AND ("entries"."legacy" = $7) AND ("entries"."raw" = $8) AND ("entries"."born" >= CAST($9 AS date) AND "entries"."born" < CAST($10 AS date)))) ORDER BY "entries"."id" LIMIT $11;
-- text 18446744073709551615, text 1.5, time 2026-03-01T00:00:00Z, time 2026-03-02T00:00:00Z, text m, bool true, text é😀, bytes 72, text 2026-03-01, text 2026-03-02, int 26

-- trusted list_nodes {"fields":["id"],"filter":{"alias":{"ne":"a"},"expires":{"lt":"2030-01-01"},"credit":{"is_null":false},"retired":{"is_null":true}}}
SELECT "nodes"."id","nodes"."id" AS agentkit_0 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND (((NOT ("nodes"."alias" = $2) OR "nodes"."alias" IS NULL) OR (("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS TRUE)) AND (("nodes"."expires" < $3 OR "nodes"."expires" IS NULL) AND ("nodes"."expires" IN (-1,0) OR "nodes"."expires" IS NULL) IS NOT TRUE) AND (NOT ((("nodes"."credit" = CAST('-1' AS numeric)) IS TRUE))) AND (((("nodes"."retired" IS NOT NULL AND "nodes"."retired" < '0001-01-01T00:00:00.000001Z') IS TRUE) OR "nodes"."retired" IS NULL)))) ORDER BY "nodes"."id" LIMIT $4;
-- int 1, text a, int 1893456000, int 51

-- trusted list_nodes {"fields":["id"],"filter":{"left":{"gt":1},"label":"A","share":0.5,"cost":"0.25","spent":true,"due":"2026-03-01"}}
SELECT "nodes"."id","nodes"."id" AS agentkit_0 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND ((CAST(("nodes"."quota" - "nodes"."used") AS bigint) > $2) AND (CAST((upper("nodes"."alias")) AS text) = $3) AND (CAST(("nodes"."used" / 4e0) AS float8) = $4) AND (CAST(("nodes"."used" * 0.25) AS numeric) = CAST($5 AS numeric)) AND (CAST(("nodes"."used" >= "nodes"."quota") AS boolean) = $6) AND ((coalesce("nodes"."retired", "nodes"."created_at")) >= $7 AND (coalesce("nodes"."retired", "nodes"."created_at")) < $8))) ORDER BY "nodes"."id" LIMIT $9;
-- int 1, int 1, text A, float 0.5, text 0.25, bool true, time 2026-03-01T00:00:00Z, time 2026-03-02T00:00:00Z, int 51

-- trusted list_nodes {"fields":["id"],"filter":{"version":"1.0","cores":4}}
SELECT "nodes"."id","nodes"."id" AS agentkit_0 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND (((CASE WHEN jsonb_typeof((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'app'->'version')) IN ('string') THEN ((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'app'->'version')#>>'{}') END) = $2) AND ((CASE WHEN jsonb_typeof((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')) IN ('number') THEN CASE WHEN abs(CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric))<1e19 THEN CASE WHEN CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric)=floor(CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric)) AND CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST(((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric) AS bigint) END END END) = $3))) ORDER BY "nodes"."id" LIMIT $4;
-- int 1, text 1.0, int 4, int 51

-- trusted list_nodes {"fields":["id"],"filter":{"tags":{"has":["a","b"]},"ports":{"has":80},"asked":{"has":"x"}}}
SELECT "nodes"."id","nodes"."id" AS agentkit_0 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND (((CASE WHEN CAST("nodes"."tags" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."tags" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."tags" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END) @> ANY(CAST($2 AS jsonb[]))) AND ("nodes"."ports" @> ANY(CAST($3 AS jsonb[]))) AND ((CASE WHEN CAST("nodes"."host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'asked') @> ANY(CAST($4 AS jsonb[]))))) ORDER BY "nodes"."id" LIMIT $5;
-- int 1, text {"[\"a\"]","[\"b\"]"}, text {"[80]"}, text {"[\"x\"]"}, int 51

-- checked list_items {"fields":["id"],"limit":1}
SELECT "items"."id","items"."created_at","items"."updated_at","items"."deleted_at","items"."org_id","items"."refused","items"."marker","items"."title","items"."note","items"."code","items"."status","items"."grade","items"."score","items"."big","items"."ratio","items"."weight","items"."price","items"."done","items"."due_at","items"."day","items"."seen","items"."span","items"."salary","items"."owner_id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $2;
-- int 1, int 2
SELECT "items"."id","items"."created_at","items"."updated_at","items"."deleted_at","items"."org_id","items"."refused","items"."marker","items"."title","items"."note","items"."code","items"."status","items"."grade","items"."score","items"."big","items"."ratio","items"."weight","items"."price","items"."done","items"."due_at","items"."day","items"."seen","items"."span","items"."salary","items"."owner_id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1) AND ("items"."id" > $2)) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $3;
-- int 1, int 1, int 2

-- trusted list_items {"fields":["id"],"limit":1,"sort":["-title"]}
SELECT "items"."id",CASE WHEN "items"."title" IS NULL THEN -1 ELSE 0 END AS agentkit_0,"items"."title" AS agentkit_1,"items"."id" AS agentkit_2 FROM "items" WHERE ((org_id = $1) AND "items"."title" IS NOT NULL) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."title" DESC,"items"."id" DESC LIMIT $2;
-- int 1, int 2
SELECT "items"."id",CASE WHEN "items"."title" IS NULL THEN -1 ELSE 0 END AS agentkit_0,"items"."title" AS agentkit_1,"items"."id" AS agentkit_2 FROM "items" WHERE ((org_id = $1) AND (("items"."title","items"."id") < ($2,$3))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."title" DESC,"items"."id" DESC LIMIT $4;
-- int 1, text name 2, int 2, int 2
SELECT "items"."id",CASE WHEN "items"."title" IS NULL THEN -1 ELSE 0 END AS agentkit_0,"items"."title" AS agentkit_1,"items"."id" AS agentkit_2 FROM "items" WHERE ((org_id = $1) AND "items"."title" IS NULL) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."title" DESC,"items"."id" DESC LIMIT $2;
-- int 1, int 2

-- trusted list_items {"fields":["id"],"limit":1,"sort":["score"]}
SELECT "items"."id","items"."score" AS agentkit_0,"items"."id" AS agentkit_1 FROM "items" WHERE ((org_id = $1) AND "items"."score" IS NOT NULL) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."score","items"."id" LIMIT $2;
-- int 1, int 2
SELECT "items"."id","items"."score" AS agentkit_0,"items"."id" AS agentkit_1 FROM "items" WHERE ((org_id = $1) AND "items"."score" IS NULL) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."score","items"."id" LIMIT $2;
-- int 1, int 2
SELECT "items"."id","items"."score" AS agentkit_0,"items"."id" AS agentkit_1 FROM "items" WHERE ((org_id = $1) AND "items"."score" IS NULL AND ("items"."id" > $2)) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."score","items"."id" LIMIT $3;
-- int 1, int 1, int 2

-- trusted list_items {"fields":["id"],"limit":1,"sort":["created_at","-price","day"]}
SELECT "items"."id",CASE WHEN (("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) OR "items"."created_at" IS NULL) THEN -1 ELSE 0 END AS agentkit_0,CASE WHEN ("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) IS NOT TRUE THEN "items"."created_at" END AS agentkit_1,CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END AS agentkit_2,CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END AS agentkit_3,"items"."day" AS agentkit_4,"items"."id" AS agentkit_5 FROM "items" WHERE ((org_id = $1) AND (("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) OR "items"."created_at" IS NULL)) AND ("items"."deleted_at" IS NULL) ORDER BY CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END DESC,CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END DESC NULLS LAST,"items"."day","items"."id" LIMIT $2;
-- int 1, int 2
SELECT "items"."id",CASE WHEN (("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) OR "items"."created_at" IS NULL) THEN -1 ELSE 0 END AS agentkit_0,CASE WHEN ("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) IS NOT TRUE THEN "items"."created_at" END AS agentkit_1,CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END AS agentkit_2,CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END AS agentkit_3,"items"."day" AS agentkit_4,"items"."id" AS agentkit_5 FROM "items" WHERE ((org_id = $1) AND ("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) IS NOT TRUE AND "items"."created_at" IS NOT NULL) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."created_at",CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END DESC,CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END DESC NULLS LAST,"items"."day","items"."id" LIMIT $2;
-- int 1, int 2
SELECT "items"."id",CASE WHEN (("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) OR "items"."created_at" IS NULL) THEN -1 ELSE 0 END AS agentkit_0,CASE WHEN ("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) IS NOT TRUE THEN "items"."created_at" END AS agentkit_1,CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END AS agentkit_2,CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END AS agentkit_3,"items"."day" AS agentkit_4,"items"."id" AS agentkit_5 FROM "items" WHERE ((org_id = $1) AND ("items"."created_at" IS NOT NULL AND "items"."created_at" < '0001-01-01T00:00:00.000001Z' OR "items"."created_at" IS NULL) IS NOT TRUE AND ("items"."created_at" >= $2 AND ("items"."created_at" > $3 OR (CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END <= $4 AND (CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END < $5 OR (CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END <= CAST($6 AS numeric) AND (CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END < CAST($7 AS numeric) OR (("items"."day","items"."id") > (CAST($8 AS date),$9) OR "items"."day" IS NULL)) OR CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END IS NULL)))))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."created_at",CASE WHEN (("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) OR "items"."price" IS NULL) THEN -1 WHEN "items"."price" < 0 THEN -2 ELSE 0 END DESC,CASE WHEN ("items"."price" = CAST('0' AS numeric) OR "items"."price" IS NULL) IS NOT TRUE THEN "items"."price" END DESC NULLS LAST,"items"."day","items"."id" LIMIT $10;
-- int 1, time 2026-03-01T12:00:00Z, time 2026-03-01T12:00:00Z, int 0, int 0, text 1.50, text 1.50, time 2026-03-01T00:00:00Z, int 1, int 2

-- trusted list_odds {"fields":["id"],"limit":1,"sort":["mood","small","naive"]}
SELECT "odds"."id",CAST("odds"."mood" AS text) AS agentkit_0,CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END AS agentkit_1,CASE WHEN ("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) IS NOT TRUE THEN "odds"."small" END AS agentkit_2,("odds"."naive" AT TIME ZONE 'UTC') AS agentkit_3,"odds"."id" AS agentkit_4 FROM "odds" WHERE ((org_id = $1) AND CAST("odds"."mood" AS text) IS NOT NULL) ORDER BY CAST("odds"."mood" AS text),CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END,CASE WHEN ("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) IS NOT TRUE THEN "odds"."small" END,"odds"."naive","odds"."id" LIMIT $2;
-- int 1, int 2
SELECT "odds"."id",CAST("odds"."mood" AS text) AS agentkit_0,CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END AS agentkit_1,CASE WHEN ("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) IS NOT TRUE THEN "odds"."small" END AS agentkit_2,("odds"."naive" AT TIME ZONE 'UTC') AS agentkit_3,"odds"."id" AS agentkit_4 FROM "odds" WHERE ((org_id = $1) AND (CAST("odds"."mood" AS text) >= $2 AND (CAST("odds"."mood" AS text) > $3 OR (CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END >= $4 AND (CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END > $5 OR (CASE WHEN ("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) IS NOT TRUE THEN "odds"."small" END IS NULL AND (("odds"."naive","odds"."id") > ((CAST($6 AS timestamptz) AT TIME ZONE 'UTC'),$7) OR "odds"."naive" IS NULL))))))) ORDER BY CAST("odds"."mood" AS text),CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END,CASE WHEN ("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) IS NOT TRUE THEN "odds"."small" END,"odds"."naive","odds"."id" LIMIT $8;
-- int 1, text sad, text sad, int -1, int -1, time 2026-03-01T12:00:00Z, int 1, int 2
SELECT "odds"."id",CAST("odds"."mood" AS text) AS agentkit_0,CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END AS agentkit_1,CASE WHEN ("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) IS NOT TRUE THEN "odds"."small" END AS agentkit_2,("odds"."naive" AT TIME ZONE 'UTC') AS agentkit_3,"odds"."id" AS agentkit_4 FROM "odds" WHERE ((org_id = $1) AND CAST("odds"."mood" AS text) IS NULL) ORDER BY CAST("odds"."mood" AS text),CASE WHEN (("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) OR "odds"."small" IS NULL) THEN -1 WHEN "odds"."small" < 0 THEN -2 ELSE 0 END,CASE WHEN ("odds"."small" >= CAST(-7.006492321624085e-46 AS float8) AND "odds"."small" < CAST(7.006492321624085e-46 AS float8) OR "odds"."small" IS NULL) IS NOT TRUE THEN "odds"."small" END,"odds"."naive","odds"."id" LIMIT $2;
-- int 1, int 2

-- trusted list_entries {"fields":["id"],"limit":1,"sort":["essay","legacy","raw"]}
SELECT "entries"."id",CASE WHEN (("entries"."essay" = '' OR "entries"."essay" IS NULL) OR "entries"."essay" IS NULL) THEN -1 ELSE 0 END AS agentkit_0,CASE WHEN ("entries"."essay" = '' OR "entries"."essay" IS NULL) IS NOT TRUE THEN "entries"."essay" END AS agentkit_1,CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END AS agentkit_2,CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END AS agentkit_3,CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END AS agentkit_4,"entries"."raw" AS agentkit_5,"entries"."id" AS agentkit_6 FROM "entries" WHERE ((("entries"."essay" = '' OR "entries"."essay" IS NULL) OR "entries"."essay" IS NULL)) ORDER BY CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END,CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END,CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END,"entries"."raw","entries"."id" LIMIT $1;
-- int 2
SELECT "entries"."id",CASE WHEN (("entries"."essay" = '' OR "entries"."essay" IS NULL) OR "entries"."essay" IS NULL) THEN -1 ELSE 0 END AS agentkit_0,CASE WHEN ("entries"."essay" = '' OR "entries"."essay" IS NULL) IS NOT TRUE THEN "entries"."essay" END AS agentkit_1,CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END AS agentkit_2,CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END AS agentkit_3,CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END AS agentkit_4,"entries"."raw" AS agentkit_5,"entries"."id" AS agentkit_6 FROM "entries" WHERE (("entries"."essay" = '' OR "entries"."essay" IS NULL) IS NOT TRUE AND "entries"."essay" IS NOT NULL) ORDER BY "entries"."essay",CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END,CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END,CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END,"entries"."raw","entries"."id" LIMIT $1;
-- int 2
SELECT "entries"."id",CASE WHEN (("entries"."essay" = '' OR "entries"."essay" IS NULL) OR "entries"."essay" IS NULL) THEN -1 ELSE 0 END AS agentkit_0,CASE WHEN ("entries"."essay" = '' OR "entries"."essay" IS NULL) IS NOT TRUE THEN "entries"."essay" END AS agentkit_1,CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END AS agentkit_2,CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END AS agentkit_3,CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END AS agentkit_4,"entries"."raw" AS agentkit_5,"entries"."id" AS agentkit_6 FROM "entries" WHERE (("entries"."essay" = '' OR "entries"."essay" IS NULL) IS NOT TRUE AND ("entries"."essay" >= $1 AND ("entries"."essay" > $2 OR (CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END >= $3 AND (CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END > $4 OR (CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END >= $5 AND (CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END > $6 OR (CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END >= $7 AND (CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END > $8 OR (("entries"."raw","entries"."id") > ($9,CAST($10 AS numeric)) OR "entries"."raw" IS NULL)))) OR CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END IS NULL)))))) ORDER BY "entries"."essay",CASE WHEN (("entries"."legacy" = '' OR "entries"."legacy" IS NULL) OR "entries"."legacy" IS NULL) THEN -1 ELSE 0 END,CASE WHEN ("entries"."legacy" = '' OR "entries"."legacy" IS NULL) IS NOT TRUE THEN "entries"."legacy" END,CASE WHEN "entries"."raw" IS NULL THEN -1 ELSE 0 END,"entries"."raw","entries"."id" LIMIT $11;
-- text name 1, text name 1, int 0, int 0, text name 1, text name 1, int 0, int 0, bytes 6e616d652031, text 1, int 2

-- trusted list_nodes {"fields":["id"],"limit":1,"sort":["expires","alias"]}
SELECT "nodes"."id",CASE WHEN ("nodes"."expires" IN (-1,0) OR "nodes"."expires" IS NULL) IS NOT TRUE THEN "nodes"."expires" END AS agentkit_0,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END AS agentkit_1,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END AS agentkit_2,"nodes"."id" AS agentkit_3 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND ("nodes"."expires" IN (-1,0) OR "nodes"."expires" IS NULL) IS NOT TRUE AND "nodes"."expires" IS NOT NULL) ORDER BY "nodes"."expires",CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END,"nodes"."id" LIMIT $2;
-- int 1, int 2
SELECT "nodes"."id",CASE WHEN ("nodes"."expires" IN (-1,0) OR "nodes"."expires" IS NULL) IS NOT TRUE THEN "nodes"."expires" END AS agentkit_0,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END AS agentkit_1,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END AS agentkit_2,"nodes"."id" AS agentkit_3 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND ("nodes"."expires" IN (-1,0) OR "nodes"."expires" IS NULL) IS NOT TRUE AND ("nodes"."expires" >= $2 AND ("nodes"."expires" > $3 OR (CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END >= $4 AND (CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END > $5 OR ((CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END,"nodes"."id") > ($6,$7) OR CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END IS NULL)) OR CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END IS NULL)))) ORDER BY "nodes"."expires",CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END,"nodes"."id" LIMIT $8;
-- int 1, int 1000000000, int 1000000000, int 0, int 0, text name 1, int 1, int 2
SELECT "nodes"."id",CASE WHEN ("nodes"."expires" IN (-1,0) OR "nodes"."expires" IS NULL) IS NOT TRUE THEN "nodes"."expires" END AS agentkit_0,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END AS agentkit_1,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END AS agentkit_2,"nodes"."id" AS agentkit_3 FROM "nodes" WHERE ((org_id = $1 AND id > 0) AND (("nodes"."expires" IN (-1,0) OR "nodes"."expires" IS NULL) OR "nodes"."expires" IS NULL)) ORDER BY CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN CASE WHEN "nodes"."alias" IS NULL THEN -1 ELSE 0 END END,CASE WHEN ("nodes"."alias" = E'\x6e\x2f\x61\x3f\x27') IS NOT TRUE THEN "nodes"."alias" END,"nodes"."id" LIMIT $2;
-- int 1, int 2

-- checked list_swipes {"limit":1}
SELECT "swipes"."org_id","swipes"."refused","swipes"."marker","swipes"."door","swipes"."n",0 AS agentkit_0 FROM "swipes" WHERE ((org_id = $1)) ORDER BY "swipes"."door","swipes"."n",sha256(convert_to(CAST(ROW(COALESCE(CAST("swipes"."door" AS text) COLLATE "C",'')) AS text),'UTF8')),sha256(convert_to(CAST(ROW("swipes"."org_id","swipes"."refused","swipes"."marker","swipes"."door","swipes"."n") AS text),'UTF8')) LIMIT $2;
-- int 1, int 2
SELECT "swipes"."org_id","swipes"."refused","swipes"."marker","swipes"."door","swipes"."n",0 AS agentkit_0 FROM "swipes" WHERE ((org_id = $1)) ORDER BY "swipes"."door","swipes"."n",sha256(convert_to(CAST(ROW(COALESCE(CAST("swipes"."door" AS text) COLLATE "C",'')) AS text),'UTF8')),sha256(convert_to(CAST(ROW("swipes"."org_id","swipes"."refused","swipes"."marker","swipes"."door","swipes"."n") AS text),'UTF8')) LIMIT $2 OFFSET $3;
-- int 1, int 2, int 1

-- trusted search_items {"fields":["id"],"query":"red 100% OR \"blue fox\""}
SELECT "items"."id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1) AND (("items"."title" ILIKE $2 ESCAPE '!' OR "items"."note" ILIKE $3 ESCAPE '!') AND ("items"."title" ILIKE $4 ESCAPE '!' OR "items"."note" ILIKE $5 ESCAPE '!') OR ("items"."title" ILIKE $6 ESCAPE '!' OR "items"."note" ILIKE $7 ESCAPE '!'))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $8;
-- int 1, text %red%, text %red%, text %100!%%, text %100!%%, text %blue fox%, text %blue fox%, int 21

-- trusted search_indexed {"fields":["id"],"query":"red the OR \"blue fox\" c++"}
SELECT "items"."id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1) AND (to_tsvector('simple', regexp_replace(regexp_replace(normalize((coalesce("items"."title", '') || ' ' || coalesce("items"."note", '')) COLLATE "C", NFD), E'[\\u0300-\\u036f]', '', 'g'), E'[[:punct:]\\u2000-\\u206f\\u3000-\\u3004\\uff01-\\uff0f\\uff1a-\\uff20\\u0e01-\\u0eff\\u1780-\\u17ff\\u3005-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uff66-\\uff9f\\U00020000-\\U0003fffd]', ' ', 'g')) @@ (phraseto_tsquery('simple', regexp_replace(regexp_replace(normalize((CAST($2 AS text)) COLLATE "C", NFD), E'[\\u0300-\\u036f]', '', 'g'), E'[[:punct:]\\u2000-\\u206f\\u3000-\\u3004\\uff01-\\uff0f\\uff1a-\\uff20\\u0e01-\\u0eff\\u1780-\\u17ff\\u3005-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uff66-\\uff9f\\U00020000-\\U0003fffd]', ' ', 'g')) && phraseto_tsquery('simple', regexp_replace(regexp_replace(normalize((CAST($3 AS text)) COLLATE "C", NFD), E'[\\u0300-\\u036f]', '', 'g'), E'[[:punct:]\\u2000-\\u206f\\u3000-\\u3004\\uff01-\\uff0f\\uff1a-\\uff20\\u0e01-\\u0eff\\u1780-\\u17ff\\u3005-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uff66-\\uff9f\\U00020000-\\U0003fffd]', ' ', 'g'))) OR to_tsvector('simple', regexp_replace(regexp_replace(normalize((coalesce("items"."title", '') || ' ' || coalesce("items"."note", '')) COLLATE "C", NFD), E'[\\u0300-\\u036f]', '', 'g'), E'[[:punct:]\\u2000-\\u206f\\u3000-\\u3004\\uff01-\\uff0f\\uff1a-\\uff20\\u0e01-\\u0eff\\u1780-\\u17ff\\u3005-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uff66-\\uff9f\\U00020000-\\U0003fffd]', ' ', 'g')) @@ (phraseto_tsquery('simple', regexp_replace(regexp_replace(normalize((CAST($4 AS text)) COLLATE "C", NFD), E'[\\u0300-\\u036f]', '', 'g'), E'[[:punct:]\\u2000-\\u206f\\u3000-\\u3004\\uff01-\\uff0f\\uff1a-\\uff20\\u0e01-\\u0eff\\u1780-\\u17ff\\u3005-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uff66-\\uff9f\\U00020000-\\U0003fffd]', ' ', 'g')) && phraseto_tsquery('simple', regexp_replace(regexp_replace(normalize((CAST($5 AS text)) COLLATE "C", NFD), E'[\\u0300-\\u036f]', '', 'g'), E'[[:punct:]\\u2000-\\u206f\\u3000-\\u3004\\uff01-\\uff0f\\uff1a-\\uff20\\u0e01-\\u0eff\\u1780-\\u17ff\\u3005-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uff66-\\uff9f\\U00020000-\\U0003fffd]', ' ', 'g'))))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $6;
-- int 1, text red, text the, text blue fox, text c++, int 26

-- trusted search_entries {"fields":["id"],"query":"name"}
SELECT "entries"."id","entries"."id" AS agentkit_0 FROM "entries" WHERE ((("entries"."legacy" ILIKE $1 ESCAPE '!' OR encode("entries"."raw",'escape') ILIKE encode(convert_to($2,'UTF8'),'escape') ESCAPE '!'))) ORDER BY "entries"."id" LIMIT $3;
-- text %name%, text %name%, int 26

-- trusted list_items {"fields":["id"],"include":["owner","parts","tags","label"]}
SELECT "items"."id","items"."owner_id","items"."id" AS agentkit_0,"items"."owner_id" AS agentkit_1,"items"."id" AS agentkit_2,"items"."id" AS agentkit_3,"items"."id" AS agentkit_4 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $2;
-- int 1, int 21
SELECT * FROM ( SELECT "people"."id","people"."login","people"."name","people"."badge",ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY "people"."login","people"."id") AS agentkit_0,agentkit_ordinal AS agentkit_1,"people"."login" AS agentkit_2,"people"."id" AS agentkit_3 FROM "people" JOIN (SELECT column1 AS agentkit_ordinal,column2 AS agentkit_key0 FROM (VALUES (0,CAST($1 AS bigint)),(1,CAST($2 AS bigint))) AS agentkit_values) AS agentkit_keys ON "people"."id" = agentkit_key0 WHERE ((org_id = $3)) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 2 ORDER BY agentkit_0,agentkit_1 LIMIT $4;
-- int 1, int 2, int 1, int 5
SELECT * FROM ( SELECT "labels"."id","labels"."text",ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY "labels"."id") AS agentkit_0,agentkit_ordinal AS agentkit_1,"labels"."id" AS agentkit_2 FROM "labels" JOIN (SELECT column1 AS agentkit_ordinal,column2 AS agentkit_key0 FROM (VALUES (0,CAST($1 AS bigint)),(1,CAST($2 AS bigint))) AS agentkit_values) AS agentkit_keys ON "labels"."holder_id" = agentkit_key0 WHERE ((org_id = $3) AND "labels"."holder_type" = $4) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 2 ORDER BY agentkit_0,agentkit_1 LIMIT $5;
-- int 1, int 2, int 1, text items, int 5
SELECT * FROM ( SELECT "parts"."id","parts"."name","parts"."rank",ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY "parts"."rank" DESC NULLS LAST,"parts"."id" DESC) AS agentkit_0,agentkit_ordinal AS agentkit_1,"parts"."id" AS agentkit_2 FROM "parts" JOIN (SELECT column1 AS agentkit_ordinal,column2 AS agentkit_key0 FROM (VALUES (0,CAST($1 AS bigint)),(1,CAST($2 AS bigint))) AS agentkit_values) AS agentkit_keys ON "parts"."item_id" = agentkit_key0 WHERE ((org_id = $3)) AND ("parts"."deleted_at" IS NULL) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 4 ORDER BY agentkit_0,agentkit_1 LIMIT $4;
-- int 1, int 2, int 1, int 9
SELECT * FROM ( SELECT "tags"."id","tags"."name",DENSE_RANK() OVER (PARTITION BY agentkit_ordinal ORDER BY "tags"."id") AS agentkit_0,agentkit_ordinal AS agentkit_1,"tags"."id" AS agentkit_2 FROM "tags" JOIN (SELECT "item_tags"."item_id" AS agentkit_own0,"item_tags"."tag_id" AS agentkit_related0 FROM "item_tags") AS agentkit_links ON agentkit_related0 = "tags"."id" JOIN (SELECT column1 AS agentkit_ordinal,column2 AS agentkit_key0 FROM (VALUES (0,CAST($1 AS bigint)),(1,CAST($2 AS bigint))) AS agentkit_values) AS agentkit_keys ON agentkit_own0 = agentkit_key0 WHERE ((org_id = $3)) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 3 ORDER BY agentkit_0,agentkit_1 LIMIT $4;
-- int 1, int 2, int 1, int 7

-- trusted list_parts {"fields":["id"],"include":["first","siblings"]}
SELECT "parts"."id","parts"."item_id","parts"."name","parts"."rank" AS agentkit_0,"parts"."id" AS agentkit_1,"parts"."item_id" AS agentkit_2,"parts"."item_id" AS agentkit_3,CAST("parts"."name" AS text) AS agentkit_4 FROM "parts" WHERE ((org_id = $1) AND "parts"."rank" IS NOT NULL) AND ("parts"."deleted_at" IS NULL) ORDER BY "parts"."rank" DESC,"parts"."id" DESC LIMIT $2;
-- int 1, int 4
SELECT "parts"."id","parts"."item_id","parts"."name","parts"."rank" AS agentkit_0,"parts"."id" AS agentkit_1,"parts"."item_id" AS agentkit_2,"parts"."item_id" AS agentkit_3,CAST("parts"."name" AS text) AS agentkit_4 FROM "parts" WHERE ((org_id = $1) AND "parts"."rank" IS NULL) AND ("parts"."deleted_at" IS NULL) ORDER BY "parts"."rank" DESC,"parts"."id" DESC LIMIT $2;
-- int 1, int 4
SELECT * FROM ( SELECT "parts"."id","parts"."name","parts"."rank",ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY "parts"."id") AS agentkit_0,agentkit_ordinal AS agentkit_1,"parts"."id" AS agentkit_2 FROM "parts" JOIN (SELECT column1 AS agentkit_ordinal,column2 AS agentkit_key0 FROM (VALUES (0,CAST($1 AS bigint)),(1,CAST($2 AS bigint))) AS agentkit_values) AS agentkit_keys ON "parts"."item_id" = agentkit_key0 WHERE ((org_id = $3)) AND ("parts"."deleted_at" IS NULL) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 2 ORDER BY agentkit_0,agentkit_1 LIMIT $4;
-- int 2, int 1, int 1, int 5
SELECT * FROM ( SELECT "parts"."id","parts"."name","parts"."rank",ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY "parts"."rank" DESC NULLS LAST,"parts"."id" DESC) AS agentkit_0,agentkit_ordinal AS agentkit_1,"parts"."id" AS agentkit_2 FROM "parts" JOIN (SELECT column1 AS agentkit_ordinal,column2 AS agentkit_key0,column3 AS agentkit_key1 FROM (VALUES (0,CAST($1 AS bigint),CAST($2 AS text)),(1,CAST($3 AS bigint),CAST($4 AS text))) AS agentkit_values) AS agentkit_keys ON "parts"."item_id" = agentkit_key0 AND "parts"."name" = agentkit_key1 WHERE ((org_id = $5)) AND ("parts"."deleted_at" IS NULL) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 4 ORDER BY agentkit_0,agentkit_1 LIMIT $6;
-- int 2, text name 2, int 1, text name 1, int 1, int 9

-- trusted list_items {"fields":["id"],"filter":{"parts":{"some":{"name":"name 1"}},"tags":{"none":{}}}}
SELECT "items"."id","items"."id" AS agentkit_0,"items"."id" AS agentkit_1,"items"."id" AS agentkit_2 FROM "items" WHERE ((org_id = $1) AND ((EXISTS (SELECT 1 FROM (SELECT "parts"."item_id" AS agentkit_key0 FROM "parts" WHERE ((org_id = $2) AND ("parts"."name" = $3)) AND ("parts"."deleted_at" IS NULL)) AS agentkit_related WHERE agentkit_related.agentkit_key0 = "items"."id")) AND (NOT EXISTS (SELECT 1 FROM (SELECT agentkit_own0 AS agentkit_key0 FROM "tags" JOIN (SELECT "item_tags"."item_id" AS agentkit_own0,"item_tags"."tag_id" AS agentkit_related0 FROM "item_tags") AS agentkit_links ON agentkit_related0 = "tags"."id" WHERE ((org_id = $4))) AS agentkit_related WHERE agentkit_related.agentkit_key0 = "items"."id")))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $5;
-- int 1, int 1, text name 1, int 1, int 21

-- checked list_items {"fields":["id"],"filter":{"owner":{"name":"name 1"}}}
SELECT "people"."id","people"."org_id","people"."refused","people"."marker","people"."login","people"."badge","people"."name","people"."boss_id","people"."id" AS agentkit_0 FROM "people" WHERE ((org_id = $1) AND ("people"."name" = $2)) ORDER BY "people"."id" LIMIT $3;
-- int 1, text name 1, int 250
SELECT "items"."id","items"."created_at","items"."updated_at","items"."deleted_at","items"."org_id","items"."refused","items"."marker","items"."title","items"."note","items"."code","items"."status","items"."grade","items"."score","items"."big","items"."ratio","items"."weight","items"."price","items"."done","items"."due_at","items"."day","items"."seen","items"."span","items"."salary","items"."owner_id","items"."id" AS agentkit_0,"items"."owner_id" AS agentkit_1 FROM "items" WHERE ((org_id = $1) AND (EXISTS (SELECT 1 FROM (SELECT "people"."id" AS agentkit_key0 FROM "people" WHERE ((org_id = $2) AND ("people"."id" = $3))) AS agentkit_related WHERE agentkit_related.agentkit_key0 = "items"."owner_id"))) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $4;
-- int 1, int 1, int 1, int 21

-- trusted list_parts {"fields":["id"],"filter":{"first":{"name":"name 1"}}}
SELECT "parts"."id","parts"."item_id","parts"."rank" AS agentkit_0,"parts"."id" AS agentkit_1,"parts"."item_id" AS agentkit_2 FROM "parts" WHERE ((org_id = $1) AND (EXISTS (SELECT 1 FROM (SELECT "parts"."item_id" AS agentkit_key0,CASE WHEN ("parts"."name" = $2) THEN 1 ELSE 0 END AS agentkit_meets,ROW_NUMBER() OVER (PARTITION BY "parts"."item_id" ORDER BY "parts"."id") AS agentkit_rank FROM "parts" WHERE ((org_id = $3)) AND ("parts"."deleted_at" IS NULL)) AS agentkit_related WHERE agentkit_related.agentkit_key0 = "parts"."item_id" AND agentkit_related.agentkit_rank = 1 AND agentkit_related.agentkit_meets = 1)) AND "parts"."rank" IS NOT NULL) AND ("parts"."deleted_at" IS NULL) ORDER BY "parts"."rank" DESC,"parts"."id" DESC LIMIT $4;
-- int 1, text name 1, int 1, int 4
SELECT "parts"."id","parts"."item_id","parts"."rank" AS agentkit_0,"parts"."id" AS agentkit_1,"parts"."item_id" AS agentkit_2 FROM "parts" WHERE ((org_id = $1) AND (EXISTS (SELECT 1 FROM (SELECT "parts"."item_id" AS agentkit_key0,CASE WHEN ("parts"."name" = $2) THEN 1 ELSE 0 END AS agentkit_meets,ROW_NUMBER() OVER (PARTITION BY "parts"."item_id" ORDER BY "parts"."id") AS agentkit_rank FROM "parts" WHERE ((org_id = $3)) AND ("parts"."deleted_at" IS NULL)) AS agentkit_related WHERE agentkit_related.agentkit_key0 = "parts"."item_id" AND agentkit_related.agentkit_rank = 1 AND agentkit_related.agentkit_meets = 1)) AND "parts"."rank" IS NULL) AND ("parts"."deleted_at" IS NULL) ORDER BY "parts"."rank" DESC,"parts"."id" DESC LIMIT $4;
-- int 1, text name 1, int 1, int 4

-- trusted aggregate_items {}
SELECT * FROM (SELECT count(*) AS agentkit_0 FROM ( SELECT 1 AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows ) AS agentkit_rows LIMIT $2;
-- int 1, int 21

-- checked aggregate_items {"group_by":["status"]}
SELECT "items"."id","items"."created_at","items"."updated_at","items"."deleted_at","items"."org_id","items"."refused","items"."marker","items"."title","items"."note","items"."code","items"."status","items"."grade","items"."score","items"."big","items"."ratio","items"."weight","items"."price","items"."done","items"."due_at","items"."day","items"."seen","items"."span","items"."salary","items"."owner_id","items"."id" AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ORDER BY "items"."id" LIMIT $2;
-- int 1, int 1000

-- trusted aggregate_items {"group_by":["status","done"],"metrics":["count","sum_price","avg_score","avg_weight","min_created_at","distinct_title"],"having":{"sum_price":{"gt":1}},"sort":["-count"]}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,agentkit_rows.agentkit_1 AS agentkit_1,count(*) AS agentkit_2,count(agentkit_rows.agentkit_2) AS agentkit_3,sum(agentkit_rows.agentkit_2) AS agentkit_4,count(agentkit_rows.agentkit_3) AS agentkit_5,sum(agentkit_rows.agentkit_3) AS agentkit_6,count(agentkit_rows.agentkit_4) AS agentkit_7,sum(agentkit_rows.agentkit_4) AS agentkit_8,count(agentkit_rows.agentkit_5) AS agentkit_9,min(agentkit_rows.agentkit_5) AS agentkit_10,count(DISTINCT agentkit_rows.agentkit_6) AS agentkit_11 FROM ( SELECT COALESCE(CAST("items"."status" AS text) COLLATE "C",'') AS agentkit_0,COALESCE("items"."done",FALSE) AS agentkit_1,COALESCE("items"."price",0) AS agentkit_2,"items"."score" AS agentkit_3,CAST("items"."weight" AS float8) AS agentkit_4,COALESCE("items"."created_at",'0001-01-01 00:00:00+00') AS agentkit_5,COALESCE(CAST("items"."title" AS text) COLLATE "C",'') AS agentkit_6 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0,agentkit_rows.agentkit_1 ) AS agentkit_rows WHERE 1=1 AND (agentkit_4 > CAST($2 AS numeric)) ORDER BY agentkit_2 DESC NULLS LAST,agentkit_0,agentkit_1 LIMIT $3;
-- int 1, text 1, int 21

-- trusted aggregate_items {"group_by":["grade"],"metrics":["median_big"]}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(agentkit_rows.agentkit_1) AS agentkit_1,max(CASE WHEN agentkit_1_rank = (((agentkit_1_of-1)*50)/100)+1 THEN agentkit_rows.agentkit_1 END) AS agentkit_2,max(CASE WHEN agentkit_1_rank = (((agentkit_1_of-1)*50)/100)+2 THEN agentkit_rows.agentkit_1 END) AS agentkit_3 FROM (SELECT agentkit_rows.*,ROW_NUMBER() OVER (PARTITION BY agentkit_0 ORDER BY agentkit_rows.agentkit_1) AS agentkit_1_rank,count(agentkit_rows.agentkit_1) OVER (PARTITION BY agentkit_0) AS agentkit_1_of FROM ( SELECT COALESCE("items"."grade",0) AS agentkit_0,COALESCE("items"."big",0) AS agentkit_1 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 LIMIT $2;
-- int 1, int 21

-- trusted aggregate_items {"group_by":["owner.name","tags.name"]}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,agentkit_rows.agentkit_1 AS agentkit_1,count(*) AS agentkit_2 FROM ( SELECT agentkit_group0 AS agentkit_0,agentkit_group1 AS agentkit_1 FROM "items" LEFT JOIN (SELECT "people"."id" AS agentkit_key0,COALESCE(CAST("people"."name" AS text) COLLATE "C",'') AS agentkit_group0 FROM "people" WHERE ((org_id = $1))) AS agentkit_related0 ON agentkit_related0.agentkit_key0 = "items"."owner_id" LEFT JOIN (SELECT DISTINCT agentkit_own0 AS agentkit_key0,COALESCE(CAST("tags"."name" AS text) COLLATE "C",'') AS agentkit_group1 FROM "tags" JOIN (SELECT "item_tags"."item_id" AS agentkit_own0,"item_tags"."tag_id" AS agentkit_related0 FROM "item_tags") AS agentkit_links ON agentkit_related0 = "tags"."id" WHERE ((org_id = $2))) AS agentkit_related2 ON agentkit_related2.agentkit_key0 = "items"."id" WHERE ((org_id = $3)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0,agentkit_rows.agentkit_1 ) AS agentkit_rows ORDER BY agentkit_0,agentkit_1 LIMIT $4;
-- int 1, int 1, int 1, int 21

-- trusted aggregate_odds {"group_by":["uid","mood"]}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,agentkit_rows.agentkit_1 AS agentkit_1,count(*) AS agentkit_2 FROM ( SELECT CAST(replace(replace(replace(replace(lower(CAST("odds"."uid" AS text)),'urn:uuid:',''),'{',''),'}',''),'-','') AS text) COLLATE "C" AS agentkit_0,CAST("odds"."mood" AS text) COLLATE "C" AS agentkit_1 FROM "odds" WHERE ((org_id = $1)) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0,agentkit_rows.agentkit_1 ) AS agentkit_rows ORDER BY agentkit_0,agentkit_1 LIMIT $2;
-- int 1, int 26

-- trusted aggregate_nodes {"group_by":["tags"]}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT agentkit_element AS agentkit_0 FROM "nodes" LEFT JOIN LATERAL (SELECT DISTINCT CAST((CASE WHEN jsonb_typeof(agentkit_item) IN ('string') THEN (agentkit_item#>>'{}') END) AS text) COLLATE "C" AS agentkit_element FROM jsonb_array_elements(CASE WHEN jsonb_typeof((CASE WHEN CAST("nodes"."tags" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."tags" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."tags" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END)) IN ('array') THEN (CASE WHEN CAST("nodes"."tags" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("nodes"."tags" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("nodes"."tags" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END) END) AS agentkit_items(agentkit_item) WHERE CAST((CASE WHEN jsonb_typeof(agentkit_item) IN ('string') THEN (agentkit_item#>>'{}') END) AS text) COLLATE "C" IS NOT NULL) AS agentkit_elements ON true WHERE ((org_id = $1 AND id > 0)) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 LIMIT $2;
-- int 1, int 51

-- trusted aggregate_items {"group_by":["created_at"],"interval":"day"}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT ((COALESCE(CAST(floor(extract(epoch FROM "items"."created_at")) AS bigint),-62135596800)+(0)+62135596800)/86400) AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 LIMIT $2;
-- int 1, int 21

-- trusted aggregate_items {"group_by":["seen"],"interval":"week"}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT (((((CASE WHEN CAST(COALESCE("items"."seen",0) AS bigint)<-62135596800000 THEN -62135596800000 WHEN CAST(COALESCE("items"."seen",0) AS bigint)>253402300799000 THEN 253402300799000 ELSE CAST(COALESCE("items"."seen",0) AS bigint) END)-((CASE WHEN CAST(COALESCE("items"."seen",0) AS bigint)<-62135596800000 THEN -62135596800000 WHEN CAST(COALESCE("items"."seen",0) AS bigint)>253402300799000 THEN 253402300799000 ELSE CAST(COALESCE("items"."seen",0) AS bigint) END)%1000+1000)%1000)/1000)+(0)+62135596800)/604800) AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 LIMIT $2;
-- int 1, int 21

-- trusted aggregate_items {"group_by":["day"],"interval":"month"}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT CAST(to_char(CAST(DATE '0001-01-01'+CAST(((CAST(floor(extract(epoch FROM "items"."day")) AS bigint)+(0)+62135596800)/86400) AS int) AS timestamp),'YYYYMM') AS bigint) AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 LIMIT $2;
-- int 1, int 21

-- trusted aggregate_entries {"group_by":["booked"],"interval":"day"}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT ((CAST(floor(extract(epoch FROM "entries"."booked")) AS bigint)+(0)+62135596800)/86400) AS agentkit_0 FROM "entries" ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 LIMIT $1;
-- int 26

-- trusted aggregate_items {"group_by":["due_at"],"interval":"month","time_zone":"Asia/Dubai"}
SELECT * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT CAST(to_char(CAST(DATE '0001-01-01'+CAST(((CAST(floor(extract(epoch FROM "items"."due_at")) AS bigint)+CASE WHEN CAST(floor(extract(epoch FROM "items"."due_at")) AS bigint)<-1577936472 THEN CASE WHEN CAST(floor(extract(epoch FROM "items"."due_at")) AS bigint)<-2208988800 THEN (0) ELSE (13272) END ELSE CASE WHEN CAST(floor(extract(epoch FROM "items"."due_at")) AS bigint)<4102444800 THEN (14400) ELSE (0) END END+62135596800)/86400) AS int) AS timestamp),'YYYYMM') AS bigint) AS agentkit_0 FROM "items" WHERE ((org_id = $1)) AND ("items"."deleted_at" IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 LIMIT $2;
-- int 1, int 21

-- doctor: no index serves items.title, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_31ac8f65" ON "items" ("title", "id");

-- doctor: no index serves items.code, so a call that filters by it may read the whole table
CREATE INDEX "items_idx_63739c2c" ON "items" ("code", "id");

-- doctor: no index serves items.status, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_9a2715c5" ON "items" ("status", "id");

-- doctor: no index serves items.grade, so a call that filters by it may read the whole table
CREATE INDEX "items_idx_2b539e3a" ON "items" ("grade", "id");

-- doctor: no index serves items.score, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_30cecaec" ON "items" ("score", "id");

-- doctor: no index serves items.big, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_de93be41" ON "items" ("big", "id");

-- doctor: no index serves items.ratio, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_1599b027" ON "items" ("ratio", "id");

-- doctor: no index serves items.weight, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_8e25139a" ON "items" ("weight", "id");

-- doctor: no index serves items.price, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_b5b7f8e9" ON "items" ("price", "id");

-- doctor: no index serves items.done, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_94586756" ON "items" ("done", "id");

-- doctor: no index serves items.created_at, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_58debaed" ON "items" ("created_at", "id");

-- doctor: no index serves items.due_at, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_a68ffeed" ON "items" ("due_at", "id");

-- doctor: no index serves items.day, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_f912b626" ON "items" ("day", "id");

-- doctor: no index serves items.seen, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_a4b8d76f" ON "items" ("seen", "id");

-- doctor: no index serves items.span, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_2a55949d" ON "items" ("span", "id");

-- doctor: no index serves items.salary, so a call that sorts by it may read the whole table
CREATE INDEX "items_idx_a12a20e9" ON "items" ("salary", "id");

-- doctor: no index serves items.owner_id, so a call that filters through owner may read the whole table
CREATE INDEX "items_idx_01b0eb13" ON "items" ("owner_id");

-- doctor: no index serves parts.item_id, so a call that includes parts may read the whole table
CREATE INDEX "parts_idx_54a205e6" ON "parts" ("item_id");

-- doctor: no index serves item_tags.item_id, so a call that includes tags may read the whole table
CREATE INDEX "item_tags_idx_90eaf2d6" ON "item_tags" ("item_id");

-- doctor: no index serves item_tags.tag_id, so a call that filters through tags may read the whole table
CREATE INDEX "item_tags_idx_428bc1ec" ON "item_tags" ("tag_id");

-- doctor: no index serves labels.holder_id, so a call that includes label may read the whole table
CREATE INDEX "labels_idx_76ece633" ON "labels" ("holder_id");

-- doctor: no index serves people.name, so a call that sorts by it may read the whole table
CREATE INDEX "people_idx_2dcb2758" ON "people" ("name", "login", "id");

-- doctor: no index serves people.boss_id, so a call that filters through boss may read the whole table
CREATE INDEX "people_idx_fb215621" ON "people" ("boss_id");

-- doctor: no index serves parts.name, so a call that filters by it may read the whole table
CREATE INDEX "parts_idx_d48b8d89" ON "parts" ("name", "id");

-- doctor: no index serves parts.rank, so a call that sorts by it may read the whole table
CREATE INDEX "parts_idx_429b2be2" ON "parts" ("rank", "id");

-- doctor: no index serves tags.name, so a call that filters by it may read the whole table
CREATE INDEX "tags_idx_e156a249" ON "tags" ("name", "id");

-- doctor: no index serves labels.text, so a call that filters by it may read the whole table
CREATE INDEX "labels_idx_71af61e3" ON "labels" ("text", "id");

-- doctor: no index serves odds.user, so a call that sorts by it may read the whole table
CREATE INDEX "odds_idx_578f23b9" ON "odds" ("user", "id");

-- doctor: no index serves odds.order, so a call that sorts by it may read the whole table
CREATE INDEX "odds_idx_03fb5b63" ON "odds" ("order", "id");

-- doctor: no index serves odds.group, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_95734202" ON "odds" ("group", "id");

-- doctor: no index serves odds.uid, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_4e388016" ON "odds" ("uid", "id");

-- doctor: no index serves odds.ref, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_5a975827" ON "odds" ("ref", "id");

-- doctor: no index serves odds.amount, so a call that sorts by it may read the whole table
CREATE INDEX "odds_idx_20ecb0b3" ON "odds" ("amount", "id");

-- doctor: no index serves odds.level, so a call that sorts by it may read the whole table
CREATE INDEX "odds_idx_90008d17" ON "odds" ("level", "id");

-- doctor: no index serves odds.count, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_c6b2d52e" ON "odds" ("count", "id");

-- doctor: no index serves odds.at, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_d6915dc6" ON "odds" ("at", "id");

-- doctor: no index serves odds.card, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_c7371588" ON "odds" ("card", "id");

-- doctor: no index serves odds.shout, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_48280238" ON "odds" ("shout", "id");

-- doctor: no index serves odds.boxed, so a call that filters by it may read the whole table
CREATE INDEX "odds_idx_1b3d79bd" ON "odds" ("boxed", "id");

-- doctor: no index serves odds.small, so a call that sorts by it may read the whole table
CREATE INDEX "odds_idx_7db31f0f" ON "odds" ("small", "id");

-- doctor: no index serves odds.naive, so a call that sorts by it may read the whole table
CREATE INDEX "odds_idx_54b8d667" ON "odds" ("naive", "id");

-- doctor: no index serves slots.text, so a call that sorts by it may read the whole table
CREATE INDEX "slots_idx_ff0a044d" ON "slots" ("text", "aisle", "level");

-- doctor: no index serves swipes.door, so a call that filters by it may read the whole table
CREATE INDEX "swipes_idx_feb6e7dd" ON "swipes" ("door");

-- doctor: no index serves swipes.n, so a call that sorts by it may read the whole table
CREATE INDEX "swipes_idx_edc91ba0" ON "swipes" ("n");

-- doctor: no index serves nodes.alias, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_c0614198" ON "nodes" ("alias", "id");

-- doctor: no index serves nodes.expires, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_19154965" ON "nodes" ("expires", "id");

-- doctor: no index serves nodes.credit, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_32f6a55a" ON "nodes" ("credit", "id");

-- doctor: no index serves nodes.retired, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_d7e68941" ON "nodes" ("retired", "id");

-- doctor: no index serves nodes.tags, so a call that filters by it may read the whole table
CREATE INDEX "nodes_idx_14375757" ON "nodes" USING gin (((CASE WHEN CAST("tags" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("tags" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("tags" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END)));

-- doctor: no index serves nodes.ports, so a call that filters by it may read the whole table
CREATE INDEX "nodes_idx_aa78d643" ON "nodes" USING gin ("ports");

-- doctor: no index serves nodes.left, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_a684b496" ON "nodes" ((CAST(("quota" - "used") AS bigint)), "id");

-- doctor: no index serves nodes.label, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_173a77e0" ON "nodes" ((CAST((upper("alias")) AS text)), "id");

-- doctor: no index serves nodes.share, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_25835720" ON "nodes" ((CAST(("used" / 4e0) AS float8)), "id");

-- doctor: no index serves nodes.cost, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_6806ab27" ON "nodes" ((CAST(("used" * 0.25) AS numeric)), "id");

-- doctor: no index serves nodes.spent, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_15c141e8" ON "nodes" ((CAST(("used" >= "quota") AS boolean)), "id");

-- doctor: no index serves nodes.due, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_a7cd32ad" ON "nodes" (((coalesce("retired", "created_at"))), "id");

-- doctor: no index serves nodes.version, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_60b503b2" ON "nodes" (((CASE WHEN jsonb_typeof((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'app'->'version')) IN ('string') THEN ((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'app'->'version')#>>'{}') END)), "id");

-- doctor: no index serves nodes.cores, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_d31d8366" ON "nodes" (((CASE WHEN jsonb_typeof((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')) IN ('number') THEN CASE WHEN abs(CAST(((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric))<1e19 THEN CASE WHEN CAST(((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric)=floor(CAST(((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric)) AND CAST(((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST(((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'cores')#>>'{}') AS numeric) AS bigint) END END END)), "id");

-- doctor: no index serves nodes.model, so a call that filters by it may read the whole table
CREATE INDEX "nodes_idx_71529acb" ON "nodes" (((CASE WHEN jsonb_typeof(("typed"->'app'->'version')) IN ('string') THEN (("typed"->'app'->'version')#>>'{}') END)), "id");

-- doctor: no index serves nodes.text, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_1f963590" ON "nodes" (((CASE WHEN jsonb_typeof(("extra"->'a'->'v')) IN ('string') THEN (("extra"->'a'->'v')#>>'{}') END)), "id");

-- doctor: no index serves nodes.whole, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_e9f7c257" ON "nodes" (((CASE WHEN jsonb_typeof(("extra"->'a'->'v')) IN ('number') THEN CASE WHEN abs(CAST((("extra"->'a'->'v')#>>'{}') AS numeric))<1e19 THEN CASE WHEN CAST((("extra"->'a'->'v')#>>'{}') AS numeric)=floor(CAST((("extra"->'a'->'v')#>>'{}') AS numeric)) AND CAST((("extra"->'a'->'v')#>>'{}') AS numeric) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST((("extra"->'a'->'v')#>>'{}') AS numeric) AS bigint) END END END)), "id");

-- doctor: no index serves nodes.real, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_a8576afc" ON "nodes" (((CASE WHEN jsonb_typeof(("extra"->'a'->'v')) IN ('number') THEN CASE WHEN abs(CAST((("extra"->'a'->'v')#>>'{}') AS numeric))=0 OR abs(CAST((("extra"->'a'->'v')#>>'{}') AS numeric)) BETWEEN 5e-324 AND 1.7976931348623157e308 THEN CAST((("extra"->'a'->'v')#>>'{}') AS float8) END END)), "id");

-- doctor: no index serves nodes.money, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_3e54ee1b" ON "nodes" (((CASE WHEN jsonb_typeof(("extra"->'a'->'v')) IN ('number') OR jsonb_typeof(("extra"->'a'->'v')) IN ('string') AND (("extra"->'a'->'v')#>>'{}') ~ '^-{0,1}(0|[1-9][0-9]*)([.][0-9]+){0,1}$' THEN CASE WHEN abs(CAST((("extra"->'a'->'v')#>>'{}') AS numeric))<1e35 THEN CAST((("extra"->'a'->'v')#>>'{}') AS numeric) END END)), "id");

-- doctor: no index serves nodes.flag, so a call that sorts by it may read the whole table
CREATE INDEX "nodes_idx_2cfe7938" ON "nodes" (((CASE WHEN jsonb_typeof(("extra"->'a'->'v')) IN ('boolean') THEN (("extra"->'a'->'v')#>>'{}')='true' END)), "id");

-- doctor: no index serves nodes.notes, so a call that filters by it may read the whole table
CREATE INDEX "nodes_idx_883c8108" ON "nodes" USING gin ("notes");

-- doctor: no index serves nodes.asked, so a call that filters by it may read the whole table
CREATE INDEX "nodes_idx_e5c3b94d" ON "nodes" USING gin (((CASE WHEN CAST("host" AS text) COLLATE "C" ~ '^[[:space:]]*[[{]' AND CAST("host" AS text) COLLATE "C" ~ '[]}][[:space:]]*$' THEN CAST(regexp_replace(replace(CAST("host" AS text) COLLATE "C",E'\\\\',E'\\u005c'),E'\x5c\x5c\x75\x28\x30\x30\x30\x30\x7c\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x28\x3f\x21\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x29\x7c\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x28\x3f\x3c\x21\x5c\x5c\x75\x64\x5b\x38\x39\x61\x62\x5d\x2e\x2e\x5c\x5c\x75\x64\x5b\x63\x2d\x66\x5d\x2e\x2e\x29\x29',E'\\\\ufffd','gi') AS jsonb) END->'asked')));

-- doctor: no index serves maskeds.roles, so a call that filters by it may read the whole table
CREATE INDEX "maskeds_idx_27422bca" ON "maskeds" USING gin ("roles");

-- doctor: no index serves entries.total, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_cfba4adf" ON "entries" ("total", "id");

-- doctor: no index serves entries.expires, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_e89f6df2" ON "entries" ("expires", "id");

-- doctor: no index serves entries.nanos, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_eff6fa7f" ON "entries" ("nanos", "id");

-- doctor: no index serves entries.serial, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_fd75f6cf" ON "entries" ("serial", "id");

-- doctor: no index serves entries.booked, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_98f691ad" ON "entries" ("booked", "id");

-- doctor: no index serves entries.memo, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_64b50436" ON "entries" ("memo", "id");

-- doctor: no index serves entries.paid, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_91f16887" ON "entries" ("paid", "id");

-- doctor: no index serves entries.rate, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_aefcf7f9" ON "entries" ("rate", "id");

-- doctor: no index serves entries.closed, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_7e9d009d" ON "entries" ("closed", "id");

-- doctor: no index serves entries.essay, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_b2e18129" ON "entries" ("essay", "id");

-- doctor: no index serves entries.legacy, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_c622a3d9" ON "entries" ("legacy", "id");

-- doctor: no index serves entries.raw, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_397a3c11" ON "entries" ("raw", "id");

-- doctor: no index serves entries.born, so a call that sorts by it may read the whole table
CREATE INDEX "entries_idx_e72e8a35" ON "entries" ("born", "id");

