-- checked get_item {"id":1}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`created_at`,`items`.`updated_at`,`items`.`deleted_at`,`items`.`org_id`,`items`.`refused`,`items`.`marker`,`items`.`title`,`items`.`note`,`items`.`code`,`items`.`status`,`items`.`grade`,`items`.`score`,`items`.`big`,`items`.`ratio`+0e0 AS `ratio`,`items`.`weight`,`items`.`price`,`items`.`done`,`items`.`due_at`,`items`.`day`,`items`.`seen`,`items`.`span`,`items`.`salary`,`items`.`owner_id` FROM `items` WHERE ((org_id = ?) AND (`items`.`id` = ?)) AND (`items`.`deleted_at` IS NULL) LIMIT 1;
-- int 1, int 1

-- trusted get_person {"login":"name 1"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `people`.`id`,`people`.`login`,`people`.`name`,`people`.`badge` FROM `people` WHERE ((org_id = ?) AND (`people`.`login` = ? AND CAST(CONVERT(`people`.`login` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY))) LIMIT 1;
-- int 1, text name 1, text name 1

-- trusted get_slot {"aisle":"name 1","level":0}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `slots`.`aisle`,`slots`.`level`,`slots`.`text` FROM `slots` WHERE ((org_id = ?) AND ((`slots`.`aisle` = ? AND CAST(CONVERT(`slots`.`aisle` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (`slots`.`level` = ?))) LIMIT 1;
-- int 1, text name 1, text name 1, int 0

-- trusted get_gadget {"id":"00000000-0000-0000-0000-000000000001"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `gadgets`.`id`,`gadgets`.`name` FROM `gadgets` WHERE ((org_id = ?) AND (`gadgets`.`id` IN (?,?,?,?))) LIMIT 1;
-- int 1, text 00000000-0000-0000-0000-000000000001, text 00000000-0000-0000-0000-000000000001, text 00000000000000000000000000000001, text 00000000000000000000000000000001

-- trusted get_node {"id":1}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,`nodes`.`org_id`,`nodes`.`created_at`,`nodes`.`quota`,`nodes`.`used`,`nodes`.`alias`,`nodes`.`expires`,`nodes`.`credit`,`nodes`.`retired`,`nodes`.`tags`,`nodes`.`ports`,`nodes`.`notes`,`nodes`.`host`,`nodes`.`typed`,`nodes`.`extra`,CAST((`nodes`.`quota` - `nodes`.`used`) AS SIGNED) AS agentkit_0,CAST(CONVERT((CONVERT(CAST((upper(`nodes`.`alias`)) AS CHAR CHARACTER SET utf8mb4) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) AS agentkit_1,(((`nodes`.`used` / 4e0)+0e0)+0e0) AS agentkit_2,CAST((`nodes`.`used` * 0.25) AS DECIMAL(65,30)) AS agentkit_3,((`nodes`.`used` >= `nodes`.`quota`)<>0) AS agentkit_4,CAST(CAST((coalesce(`nodes`.`retired`, `nodes`.`created_at`)) AS DATETIME(6)) AS BINARY) AS agentkit_5,CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."app"."version"')) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."app"."version"')) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) AS agentkit_6,(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) IN (_utf8mb4'INTEGER',_utf8mb4'UNSIGNED INTEGER',_utf8mb4'DOUBLE',_utf8mb4'DECIMAL') THEN CASE WHEN abs((JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"'))+0e0))<1e19 THEN CASE WHEN CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30))=floor(CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30))) AND CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30)) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30)) AS SIGNED) END END END) AS agentkit_7,CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`typed` USING utf8mb4)) THEN CONVERT(`nodes`.`typed` USING utf8mb4) END,_utf8mb4'$."app"."version"')) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`typed` USING utf8mb4)) THEN CONVERT(`nodes`.`typed` USING utf8mb4) END,_utf8mb4'$."app"."version"')) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) AS agentkit_8,CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) AS agentkit_9,(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) IN (_utf8mb4'INTEGER',_utf8mb4'UNSIGNED INTEGER',_utf8mb4'DOUBLE',_utf8mb4'DECIMAL') THEN CASE WHEN abs((JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"'))+0e0))<1e19 THEN CASE WHEN CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) AS DECIMAL(65,30))=floor(CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) AS DECIMAL(65,30))) AND CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) AS DECIMAL(65,30)) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) AS DECIMAL(65,30)) AS SIGNED) END END END) AS agentkit_10,((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) IN (_utf8mb4'INTEGER',_utf8mb4'UNSIGNED INTEGER',_utf8mb4'DOUBLE',_utf8mb4'DECIMAL') THEN CASE WHEN abs((JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"'))+0e0))=0 OR abs((JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"'))+0e0)) BETWEEN 5e-324 AND 1.7976931348623157e308 THEN (JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"'))+0e0) END END)+0e0) AS agentkit_11,(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) IN (_utf8mb4'INTEGER',_utf8mb4'UNSIGNED INTEGER',_utf8mb4'DOUBLE',_utf8mb4'DECIMAL') OR JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) IN (_utf8mb4'STRING') AND JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) REGEXP _utf8mb4'^-{0,1}(0|[1-9][0-9]*)([.][0-9]+){0,1}$' THEN CASE WHEN abs((JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"'))+0e0))<1e35 THEN CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) AS DECIMAL(65,30)) END END) AS agentkit_12,(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) IN (_utf8mb4'BOOLEAN') THEN JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"'))=_utf8mb4'true' END) AS agentkit_13,CAST((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) IN (_utf8mb4'STRING') THEN CASE WHEN JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')) REGEXP _utf8mb4'^(([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)T([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]{1,9}){0,1}(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$' THEN CAST(LEFT(REGEXP_SUBSTR(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')),_utf8mb4'^.{19}[.0-9]*'),26) AS DATETIME(6))-INTERVAL IF(RIGHT(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')),1)=_utf8mb4'Z',0,TIME_TO_SEC(RIGHT(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')),5)) DIV 1*IF(SUBSTR(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`extra` USING utf8mb4)) THEN CONVERT(`nodes`.`extra` USING utf8mb4) END,_utf8mb4'$."a"."v"')),-6,1)=_utf8mb4'-',-1,1)) SECOND END END) AS BINARY) AS agentkit_14 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND (`nodes`.`id` = ?)) LIMIT 1;
-- int 1, int 1

-- trusted list_items {}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`title`,`items`.`note`,`items`.`code`,`items`.`status`,`items`.`grade`,`items`.`score`,`items`.`big`,`items`.`ratio`+0e0 AS `ratio`,`items`.`weight`,`items`.`price`,`items`.`done`,`items`.`created_at`,`items`.`due_at`,`items`.`day`,`items`.`seen`,`items`.`span`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 21

-- trusted list_items {"fields":["id"],"filter":{"title":"name 1","status":["open","closed"],"grade":"low","code":{"ne":"x"},"done":false}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?) AND ((`items`.`title` = ? AND CAST(CONVERT(`items`.`title` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (NOT (`items`.`code` = ? AND CAST(CONVERT(`items`.`code` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) OR `items`.`code` IS NULL) AND (`items`.`status` IN (?,?) AND CAST(CONVERT(`items`.`status` USING utf8mb4) AS BINARY) IN (CAST(CONVERT(? USING utf8mb4) AS BINARY),CAST(CONVERT(? USING utf8mb4) AS BINARY))) AND (`items`.`grade` = ?) AND (`items`.`done` = ? OR `items`.`done` IS NULL))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, text name 1, text name 1, text x, text x, text open, text closed, text open, text closed, int 1, bool false, int 21

-- trusted list_items {"fields":["id"],"filter":{"score":{"gt":1,"lte":9},"big":{"not_in":[1,2]},"ratio":0.1,"weight":{"lt":2.5},"price":{"gte":"1.25"},"span":{"gt":"1h"}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?) AND ((`items`.`score` > ?) AND (`items`.`score` <= ?) AND (NOT (`items`.`big` IN (?,?)) OR `items`.`big` IS NULL) AND (`items`.`ratio` >= ? AND `items`.`ratio` < ?) AND (`items`.`weight` < ?) AND (`items`.`price` >= CAST(? AS DECIMAL(65,30))) AND (`items`.`span` > ?))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 1, int 9, int 1, int 2, float 0.09999999776482582, float 0.10000000521540642, float 2.5, text 1.25, int 3600000000000, int 21

-- trusted list_items {"fields":["id"],"filter":{"created_at":"2026-03-01","due_at":{"is_null":true},"day":{"gte":"2026-03-01"},"seen":{"lt":"2026-03-01T10:00:00Z"}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?) AND ((`items`.`created_at` >= ? AND `items`.`created_at` < ?) AND (`items`.`due_at` IS NULL) AND (`items`.`day` >= ?) AND (`items`.`seen` < ? OR `items`.`seen` IS NULL))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, text 2026-03-01 00:00:00, text 2026-03-02 00:00:00, text 2026-03-01, int 1772359200000, int 21

-- trusted list_items {"fields":["id"],"filter":{"or":[{"status":"open"},{"score":{"gt":{"field":"big"}}},{"title":{"eq":{"field":"code"}}}]}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?) AND ((`items`.`status` = ? AND CAST(CONVERT(`items`.`status` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) OR (`items`.`score` > `items`.`big` OR `items`.`big` IS NULL AND (`items`.`score` > ?)) OR (COALESCE(CAST(CONVERT(`items`.`title` USING utf8mb4) AS BINARY),'') = CAST(CONVERT(`items`.`code` USING utf8mb4) AS BINARY) OR `items`.`title` IS NULL AND (`items`.`code` = ? AND CAST(CONVERT(`items`.`code` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY))))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, text open, text open, int 0, text , text , int 21

-- trusted list_odds {"fields":["id"],"filter":{"uid":"00000000-0000-0000-0000-000000000001","ref":"00000000-0000-0000-0000-000000000002","mood":"sad","small":1.5,"shout":"A","boxed":"b","naive":{"gte":"2026-03-01T00:00:00Z"}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `odds`.`id`,`odds`.`id` AS agentkit_0 FROM `odds` WHERE ((org_id = ?) AND ((`odds`.`uid` IN (?,?,?,?)) AND (`odds`.`ref` = ? AND CAST(CONVERT(`odds`.`ref` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (`odds`.`shout` = ? AND CAST(CONVERT(`odds`.`shout` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (`odds`.`boxed` = ? AND CAST(CONVERT(`odds`.`boxed` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (`odds`.`mood` = ? AND CAST(CONVERT(`odds`.`mood` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (`odds`.`small` >= ? AND `odds`.`small` < ?) AND (`odds`.`naive` >= ?))) ORDER BY `odds`.`id` LIMIT ?;
-- int 1, text 00000000-0000-0000-0000-000000000001, text 00000000-0000-0000-0000-000000000001, text 00000000000000000000000000000001, text 00000000000000000000000000000001, text 00000000-0000-0000-0000-000000000002, text 00000000-0000-0000-0000-000000000002, text a, text a, text "b", text "b", text sad, text sad, float 1.4999999403953552, float 1.5000000596046448, text 2026-03-01 00:00:00, int 26

-- trusted list_entries {"fields":["id"],"filter":{"id":18446744073709551615,"total":"1.50","booked":"2026-03-01","memo":"m","paid":true,"legacy":"é😀","raw":"r","born":"2026-03-01"}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `entries`.`id`,`entries`.`id` AS agentkit_0 FROM `entries` WHERE (((`entries`.`id` = CAST(? AS DECIMAL(65,30))) AND (`entries`.`total` = CAST(? AS DECIMAL(65,30))) AND (`entries`.`booked` >= ? AND `entries`.`booked` < ?) AND (`entries`.`memo` = ? AND CAST(CONVERT(`entries`.`memo` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (`entries`.`paid` = ?) AND (`entries`.`legacy` = CONVERT(CONVERT(? USING utf8mb4) USING latin1) COLLATE latin1_swedish_ci AND CAST(CONVERT(`entries`.`legacy` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (`entries`.`raw` = UNHEX(?)) AND (`entries`.`born` >= ? AND `entries`.`born` < ?))) ORDER BY `entries`.`id` LIMIT ?;
-- text 18446744073709551615, text 1.5, text 2026-03-01 00:00:00, text 2026-03-02 00:00:00, text m, text m, bool true, text é😀, text é😀, text 72, text 2026-03-01, text 2026-03-02, int 26

-- trusted list_nodes {"fields":["id"],"filter":{"alias":{"ne":"a"},"expires":{"lt":"2030-01-01"},"credit":{"is_null":false},"retired":{"is_null":true}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,`nodes`.`id` AS agentkit_0 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND (((NOT (`nodes`.`alias` = ? AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) OR `nodes`.`alias` IS NULL) OR ((`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS TRUE)) AND ((`nodes`.`expires` < ? OR `nodes`.`expires` IS NULL) AND (`nodes`.`expires` IN (-1,0) OR `nodes`.`expires` IS NULL) IS NOT TRUE) AND (NOT (((`nodes`.`credit` = CAST('-1' AS DECIMAL(65,30))) IS TRUE))) AND ((((`nodes`.`retired` IS NOT NULL AND `nodes`.`retired` < '0001-01-01 00:00:00.000001') IS TRUE) OR `nodes`.`retired` IS NULL)))) ORDER BY `nodes`.`id` LIMIT ?;
-- int 1, text a, text a, int 1893456000, int 51

-- trusted list_nodes {"fields":["id"],"filter":{"left":{"gt":1},"label":"A","share":0.5,"cost":"0.25","spent":true,"due":"2026-03-01"}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,`nodes`.`id` AS agentkit_0 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND ((CAST((`nodes`.`quota` - `nodes`.`used`) AS SIGNED) > ?) AND (LEFT((CONVERT(CAST((upper(`nodes`.`alias`)) AS CHAR CHARACTER SET utf8mb4) USING utf8mb4) COLLATE utf8mb4_general_ci),255) = LEFT(CONVERT(? USING utf8mb4) COLLATE utf8mb4_general_ci,255) AND CAST(CONVERT((CONVERT(CAST((upper(`nodes`.`alias`)) AS CHAR CHARACTER SET utf8mb4) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND (((`nodes`.`used` / 4e0)+0e0) = ?) AND (CAST((`nodes`.`used` * 0.25) AS DECIMAL(65,30)) = CAST(? AS DECIMAL(65,30))) AND (((`nodes`.`used` >= `nodes`.`quota`)<>0) = ?) AND (CAST((coalesce(`nodes`.`retired`, `nodes`.`created_at`)) AS DATETIME(6)) >= ? AND CAST((coalesce(`nodes`.`retired`, `nodes`.`created_at`)) AS DATETIME(6)) < ?))) ORDER BY `nodes`.`id` LIMIT ?;
-- int 1, int 1, text A, text A, float 0.5, text 0.25, bool true, text 2026-03-01 00:00:00, text 2026-03-02 00:00:00, int 51

-- trusted list_nodes {"fields":["id"],"filter":{"version":"1.0","cores":4}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,`nodes`.`id` AS agentkit_0 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND ((LEFT((CONVERT((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."app"."version"')) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."app"."version"')) END) USING utf8mb4) COLLATE utf8mb4_general_ci),255) = LEFT(CONVERT(? USING utf8mb4) COLLATE utf8mb4_general_ci,255) AND CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."app"."version"')) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."app"."version"')) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) AND ((CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) IN (_utf8mb4'INTEGER',_utf8mb4'UNSIGNED INTEGER',_utf8mb4'DOUBLE',_utf8mb4'DECIMAL') THEN CASE WHEN abs((JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"'))+0e0))<1e19 THEN CASE WHEN CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30))=floor(CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30))) AND CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30)) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST(JSON_UNQUOTE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."cores"')) AS DECIMAL(65,30)) AS SIGNED) END END END) = ?))) ORDER BY `nodes`.`id` LIMIT ?;
-- int 1, text 1.0, text 1.0, int 4, int 51

-- trusted list_nodes {"fields":["id"],"filter":{"tags":{"has":["a","b"]},"ports":{"has":80},"asked":{"has":"x"}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,`nodes`.`id` AS agentkit_0 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND (((SELECT count(*) FROM JSON_TABLE(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`tags` USING utf8mb4)) THEN CONVERT(`nodes`.`tags` USING utf8mb4) END,_utf8mb4'$')) IN (_utf8mb4'ARRAY') THEN JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`tags` USING utf8mb4)) THEN CONVERT(`nodes`.`tags` USING utf8mb4) END,_utf8mb4'$') END,'$[*]' COLUMNS(agentkit_item JSON PATH '$')) AS agentkit_items WHERE (LEFT((CONVERT((CASE WHEN JSON_TYPE(agentkit_item) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(agentkit_item) END) USING utf8mb4) COLLATE utf8mb4_general_ci),255) IN (LEFT(CONVERT(? USING utf8mb4) COLLATE utf8mb4_general_ci,255),LEFT(CONVERT(? USING utf8mb4) COLLATE utf8mb4_general_ci,255)) AND CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(agentkit_item) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(agentkit_item) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) IN (CAST(CONVERT(? USING utf8mb4) AS BINARY),CAST(CONVERT(? USING utf8mb4) AS BINARY))))>0) AND ((SELECT count(*) FROM JSON_TABLE(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`ports` USING utf8mb4)) THEN CONVERT(`nodes`.`ports` USING utf8mb4) END,_utf8mb4'$')) IN (_utf8mb4'ARRAY') THEN JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`ports` USING utf8mb4)) THEN CONVERT(`nodes`.`ports` USING utf8mb4) END,_utf8mb4'$') END,'$[*]' COLUMNS(agentkit_item JSON PATH '$')) AS agentkit_items WHERE ((CASE WHEN JSON_TYPE(agentkit_item) IN (_utf8mb4'INTEGER',_utf8mb4'UNSIGNED INTEGER',_utf8mb4'DOUBLE',_utf8mb4'DECIMAL') THEN CASE WHEN abs((JSON_UNQUOTE(agentkit_item)+0e0))<1e19 THEN CASE WHEN CAST(JSON_UNQUOTE(agentkit_item) AS DECIMAL(65,30))=floor(CAST(JSON_UNQUOTE(agentkit_item) AS DECIMAL(65,30))) AND CAST(JSON_UNQUOTE(agentkit_item) AS DECIMAL(65,30)) BETWEEN -9223372036854775808 AND 9223372036854775807 THEN CAST(CAST(JSON_UNQUOTE(agentkit_item) AS DECIMAL(65,30)) AS SIGNED) END END END) = ?))>0) AND ((SELECT count(*) FROM JSON_TABLE(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."asked"')) IN (_utf8mb4'ARRAY') THEN JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`host` USING utf8mb4)) THEN CONVERT(`nodes`.`host` USING utf8mb4) END,_utf8mb4'$."asked"') END,'$[*]' COLUMNS(agentkit_item JSON PATH '$')) AS agentkit_items WHERE (LEFT((CONVERT((CASE WHEN JSON_TYPE(agentkit_item) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(agentkit_item) END) USING utf8mb4) COLLATE utf8mb4_general_ci),255) = LEFT(CONVERT(? USING utf8mb4) COLLATE utf8mb4_general_ci,255) AND CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(agentkit_item) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(agentkit_item) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)))>0))) ORDER BY `nodes`.`id` LIMIT ?;
-- int 1, text a, text b, text a, text b, int 80, text x, text x, int 51

-- checked list_items {"fields":["id"],"limit":1}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`created_at`,`items`.`updated_at`,`items`.`deleted_at`,`items`.`org_id`,`items`.`refused`,`items`.`marker`,`items`.`title`,`items`.`note`,`items`.`code`,`items`.`status`,`items`.`grade`,`items`.`score`,`items`.`big`,`items`.`ratio`+0e0 AS `ratio`,`items`.`weight`,`items`.`price`,`items`.`done`,`items`.`due_at`,`items`.`day`,`items`.`seen`,`items`.`span`,`items`.`salary`,`items`.`owner_id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`created_at`,`items`.`updated_at`,`items`.`deleted_at`,`items`.`org_id`,`items`.`refused`,`items`.`marker`,`items`.`title`,`items`.`note`,`items`.`code`,`items`.`status`,`items`.`grade`,`items`.`score`,`items`.`big`,`items`.`ratio`+0e0 AS `ratio`,`items`.`weight`,`items`.`price`,`items`.`done`,`items`.`due_at`,`items`.`day`,`items`.`seen`,`items`.`span`,`items`.`salary`,`items`.`owner_id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?) AND (`items`.`id` > ?)) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 1, int 2

-- trusted list_items {"fields":["id"],"limit":1,"sort":["-title"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,CAST(`items`.`title` AS BINARY) AS agentkit_0,`items`.`id` AS agentkit_1 FROM `items` WHERE ((org_id = ?) AND `items`.`title` IS NOT NULL) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`title` DESC,`items`.`id` DESC LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,CAST(`items`.`title` AS BINARY) AS agentkit_0,`items`.`id` AS agentkit_1 FROM `items` WHERE ((org_id = ?) AND (`items`.`title` <= CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci AND (`items`.`title` < CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci OR (`items`.`id` < ?)))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`title` DESC,`items`.`id` DESC LIMIT ?;
-- int 1, text 6e616d652032, text 6e616d652032, int 2, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,CAST(`items`.`title` AS BINARY) AS agentkit_0,`items`.`id` AS agentkit_1 FROM `items` WHERE ((org_id = ?) AND `items`.`title` IS NULL) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` DESC LIMIT ?;
-- int 1, int 2

-- trusted list_items {"fields":["id"],"limit":1,"sort":["score"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`score` AS agentkit_0,`items`.`id` AS agentkit_1 FROM `items` WHERE ((org_id = ?) AND `items`.`score` IS NOT NULL) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`score`,`items`.`id` LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`score` AS agentkit_0,`items`.`id` AS agentkit_1 FROM `items` WHERE ((org_id = ?) AND `items`.`score` IS NULL) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`score` AS agentkit_0,`items`.`id` AS agentkit_1 FROM `items` WHERE ((org_id = ?) AND `items`.`score` IS NULL AND (`items`.`id` > ?)) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 1, int 2

-- trusted list_items {"fields":["id"],"limit":1,"sort":["created_at","-price","day"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,CAST(`items`.`created_at` AS BINARY) AS agentkit_0,`items`.`price` AS agentkit_1,CAST(`items`.`day` AS BINARY) AS agentkit_2,`items`.`id` AS agentkit_3 FROM `items` WHERE ((org_id = ?) AND `items`.`created_at` IS NOT NULL) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`created_at`,`items`.`price` DESC,`items`.`day` IS NULL,`items`.`day`,`items`.`id` LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,CAST(`items`.`created_at` AS BINARY) AS agentkit_0,`items`.`price` AS agentkit_1,CAST(`items`.`day` AS BINARY) AS agentkit_2,`items`.`id` AS agentkit_3 FROM `items` WHERE ((org_id = ?) AND (`items`.`created_at` >= ? AND (`items`.`created_at` > ? OR (`items`.`price` <= CAST(? AS DECIMAL(65,30)) AND (`items`.`price` < CAST(? AS DECIMAL(65,30)) OR (`items`.`day` >= ? AND (`items`.`day` > ? OR (`items`.`id` > ?)) OR `items`.`day` IS NULL)) OR `items`.`price` IS NULL)))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`created_at`,`items`.`price` DESC,`items`.`day` IS NULL,`items`.`day`,`items`.`id` LIMIT ?;
-- int 1, text 2026-03-01 12:00:00.000, text 2026-03-01 12:00:00.000, text 1.50, text 1.50, text 2026-03-01, text 2026-03-01, int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,CAST(`items`.`created_at` AS BINARY) AS agentkit_0,`items`.`price` AS agentkit_1,CAST(`items`.`day` AS BINARY) AS agentkit_2,`items`.`id` AS agentkit_3 FROM `items` WHERE ((org_id = ?) AND `items`.`created_at` IS NULL) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`price` DESC,`items`.`day` IS NULL,`items`.`day`,`items`.`id` LIMIT ?;
-- int 1, int 2

-- trusted list_odds {"fields":["id"],"limit":1,"sort":["mood","small","naive"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `odds`.`id`,CAST(CONCAT(`odds`.`mood`) AS BINARY) AS agentkit_0,`odds`.`small`+0e0 AS agentkit_1,CAST(`odds`.`naive` AS BINARY) AS agentkit_2,`odds`.`id` AS agentkit_3 FROM `odds` WHERE ((org_id = ?) AND CONCAT(`odds`.`mood`) IS NOT NULL) ORDER BY CONCAT(`odds`.`mood`),`odds`.`small` IS NULL,`odds`.`small`,`odds`.`naive` IS NULL,`odds`.`naive`,`odds`.`id` LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `odds`.`id`,CAST(CONCAT(`odds`.`mood`) AS BINARY) AS agentkit_0,`odds`.`small`+0e0 AS agentkit_1,CAST(`odds`.`naive` AS BINARY) AS agentkit_2,`odds`.`id` AS agentkit_3 FROM `odds` WHERE ((org_id = ?) AND (CONCAT(`odds`.`mood`) >= CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci AND (CONCAT(`odds`.`mood`) > CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci OR (`odds`.`small` >= ? AND (`odds`.`small` > ? OR (`odds`.`naive` >= ? AND (`odds`.`naive` > ? OR (`odds`.`id` > ?)) OR `odds`.`naive` IS NULL)) OR `odds`.`small` IS NULL)))) ORDER BY CONCAT(`odds`.`mood`),`odds`.`small` IS NULL,`odds`.`small`,`odds`.`naive` IS NULL,`odds`.`naive`,`odds`.`id` LIMIT ?;
-- int 1, text 736164, text 736164, float 0, float 0, text 2026-03-01 12:00:00.000000, text 2026-03-01 12:00:00.000000, int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `odds`.`id`,CAST(CONCAT(`odds`.`mood`) AS BINARY) AS agentkit_0,`odds`.`small`+0e0 AS agentkit_1,CAST(`odds`.`naive` AS BINARY) AS agentkit_2,`odds`.`id` AS agentkit_3 FROM `odds` WHERE ((org_id = ?) AND CONCAT(`odds`.`mood`) IS NULL) ORDER BY `odds`.`small` IS NULL,`odds`.`small`,`odds`.`naive` IS NULL,`odds`.`naive`,`odds`.`id` LIMIT ?;
-- int 1, int 2

-- trusted list_entries {"fields":["id"],"limit":1,"sort":["essay","legacy","raw"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `entries`.`id`,CAST(LEFT(`entries`.`essay`,255) AS BINARY) AS agentkit_0,CAST(`entries`.`legacy` AS BINARY) AS agentkit_1,LEFT(`entries`.`raw`,255) AS agentkit_2,`entries`.`id` AS agentkit_3 FROM `entries` WHERE (LEFT(`entries`.`essay`,255) IS NOT NULL) ORDER BY LEFT(`entries`.`essay`,255),`entries`.`legacy` IS NULL,`entries`.`legacy`,LEFT(`entries`.`raw`,255) IS NULL,LEFT(`entries`.`raw`,255),`entries`.`id` LIMIT ?;
-- int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `entries`.`id`,CAST(LEFT(`entries`.`essay`,255) AS BINARY) AS agentkit_0,CAST(`entries`.`legacy` AS BINARY) AS agentkit_1,LEFT(`entries`.`raw`,255) AS agentkit_2,`entries`.`id` AS agentkit_3 FROM `entries` WHERE ((LEFT(`entries`.`essay`,255) >= CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci AND (LEFT(`entries`.`essay`,255) > CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci OR (`entries`.`legacy` >= CONVERT(UNHEX(?) USING latin1) COLLATE latin1_swedish_ci AND (`entries`.`legacy` > CONVERT(UNHEX(?) USING latin1) COLLATE latin1_swedish_ci OR (LEFT(`entries`.`raw`,255) >= UNHEX(?) AND (LEFT(`entries`.`raw`,255) > UNHEX(?) OR (`entries`.`id` > ?)) OR LEFT(`entries`.`raw`,255) IS NULL)) OR `entries`.`legacy` IS NULL)))) ORDER BY LEFT(`entries`.`essay`,255),`entries`.`legacy` IS NULL,`entries`.`legacy`,LEFT(`entries`.`raw`,255) IS NULL,LEFT(`entries`.`raw`,255),`entries`.`id` LIMIT ?;
-- text 6e616d652031, text 6e616d652031, text 6e616d652031, text 6e616d652031, text 6e616d652031, text 6e616d652031, int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `entries`.`id`,CAST(LEFT(`entries`.`essay`,255) AS BINARY) AS agentkit_0,CAST(`entries`.`legacy` AS BINARY) AS agentkit_1,LEFT(`entries`.`raw`,255) AS agentkit_2,`entries`.`id` AS agentkit_3 FROM `entries` WHERE (LEFT(`entries`.`essay`,255) IS NULL) ORDER BY `entries`.`legacy` IS NULL,`entries`.`legacy`,LEFT(`entries`.`raw`,255) IS NULL,LEFT(`entries`.`raw`,255),`entries`.`id` LIMIT ?;
-- int 2

-- trusted list_nodes {"fields":["id"],"limit":1,"sort":["expires","alias"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,CASE WHEN (`nodes`.`expires` IN (-1,0) OR `nodes`.`expires` IS NULL) IS NOT TRUE THEN `nodes`.`expires` END AS agentkit_0,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN CAST(`nodes`.`alias` AS BINARY) END AS agentkit_1,`nodes`.`id` AS agentkit_2 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND (`nodes`.`expires` IN (-1,0) OR `nodes`.`expires` IS NULL) IS NOT TRUE AND `nodes`.`expires` IS NOT NULL) ORDER BY `nodes`.`expires`,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END IS NULL,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END,`nodes`.`id` LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,CASE WHEN (`nodes`.`expires` IN (-1,0) OR `nodes`.`expires` IS NULL) IS NOT TRUE THEN `nodes`.`expires` END AS agentkit_0,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN CAST(`nodes`.`alias` AS BINARY) END AS agentkit_1,`nodes`.`id` AS agentkit_2 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND (`nodes`.`expires` IN (-1,0) OR `nodes`.`expires` IS NULL) IS NOT TRUE AND (`nodes`.`expires` >= ? AND (`nodes`.`expires` > ? OR (CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END >= CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci AND (CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END > CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci OR (`nodes`.`id` > ?)) OR CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END IS NULL)))) ORDER BY `nodes`.`expires`,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END IS NULL,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END,`nodes`.`id` LIMIT ?;
-- int 1, int 1000000000, int 1000000000, text 6e616d652031, text 6e616d652031, int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `nodes`.`id`,CASE WHEN (`nodes`.`expires` IN (-1,0) OR `nodes`.`expires` IS NULL) IS NOT TRUE THEN `nodes`.`expires` END AS agentkit_0,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN CAST(`nodes`.`alias` AS BINARY) END AS agentkit_1,`nodes`.`id` AS agentkit_2 FROM `nodes` WHERE ((org_id = ? AND id > 0) AND ((`nodes`.`expires` IN (-1,0) OR `nodes`.`expires` IS NULL) OR `nodes`.`expires` IS NULL)) ORDER BY CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END IS NULL,CASE WHEN (`nodes`.`alias` = _utf8mb4 x'6e2f613f27' AND CAST(CONVERT(`nodes`.`alias` USING utf8mb4) AS BINARY) = CAST(CONVERT(_utf8mb4 x'6e2f613f27' USING utf8mb4) AS BINARY)) IS NOT TRUE THEN `nodes`.`alias` END,`nodes`.`id` LIMIT ?;
-- int 1, int 2

-- checked list_swipes {"limit":1}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `swipes`.`org_id`,`swipes`.`refused`,`swipes`.`marker`,`swipes`.`door`,`swipes`.`n`,0 AS agentkit_0 FROM `swipes` WHERE ((org_id = ?)) ORDER BY LEFT(`swipes`.`door`,255) IS NULL,LEFT(`swipes`.`door`,255),`swipes`.`n` IS NULL,`swipes`.`n`,SHA2(CONCAT_WS(',',QUOTE(CAST(COALESCE(CAST(CONVERT(`swipes`.`door` USING utf8mb4) AS BINARY),'') AS BINARY))),256) LIMIT ?;
-- int 1, int 2
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `swipes`.`org_id`,`swipes`.`refused`,`swipes`.`marker`,`swipes`.`door`,`swipes`.`n`,0 AS agentkit_0 FROM `swipes` WHERE ((org_id = ?)) ORDER BY LEFT(`swipes`.`door`,255) IS NULL,LEFT(`swipes`.`door`,255),`swipes`.`n` IS NULL,`swipes`.`n`,SHA2(CONCAT_WS(',',QUOTE(CAST(COALESCE(CAST(CONVERT(`swipes`.`door` USING utf8mb4) AS BINARY),'') AS BINARY))),256) LIMIT ? OFFSET ?;
-- int 1, int 2, int 1

-- trusted search_items {"fields":["id"],"query":"red 100% OR \"blue fox\""}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?) AND ((`items`.`title` LIKE ? ESCAPE '!' OR `items`.`note` LIKE ? ESCAPE '!') AND (`items`.`title` LIKE ? ESCAPE '!' OR `items`.`note` LIKE ? ESCAPE '!') OR (`items`.`title` LIKE ? ESCAPE '!' OR `items`.`note` LIKE ? ESCAPE '!'))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, text %red%, text %red%, text %100!%%, text %100!%%, text %blue fox%, text %blue fox%, int 21

-- trusted search_indexed {"fields":["id"],"query":"red the OR \"blue fox\" c++"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?) AND ((MATCH (`items`.`title`, `items`.`note`) AGAINST (? IN BOOLEAN MODE) OR `items`.`title` LIKE ? ESCAPE '!' AND CONVERT(`items`.`title` USING utf8mb4) COLLATE utf8mb4_bin REGEXP _utf8mb4 x'5be0b8812de0bbbfe19e802de19fbfe381812de383bfe390802de9bfbfefa4802defabbfefbda62defbe9f5d' OR `items`.`note` LIKE ? ESCAPE '!' AND CONVERT(`items`.`note` USING utf8mb4) COLLATE utf8mb4_bin REGEXP _utf8mb4 x'5be0b8812de0bbbfe19e802de19fbfe381812de383bfe390802de9bfbfefa4802defabbfefbda62defbe9f5d') AND (`items`.`title` LIKE ? ESCAPE '!' OR `items`.`note` LIKE ? ESCAPE '!') OR (MATCH (`items`.`title`, `items`.`note`) AGAINST (? IN BOOLEAN MODE) OR `items`.`title` LIKE ? ESCAPE '!' AND CONVERT(`items`.`title` USING utf8mb4) COLLATE utf8mb4_bin REGEXP _utf8mb4 x'5be0b8812de0bbbfe19e802de19fbfe381812de383bfe390802de9bfbfefa4802defabbfefbda62defbe9f5d' OR `items`.`note` LIKE ? ESCAPE '!' AND CONVERT(`items`.`note` USING utf8mb4) COLLATE utf8mb4_bin REGEXP _utf8mb4 x'5be0b8812de0bbbfe19e802de19fbfe381812de383bfe390802de9bfbfefa4802defabbfefbda62defbe9f5d') AND (`items`.`title` LIKE ? ESCAPE '!' OR `items`.`note` LIKE ? ESCAPE '!'))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, text +"red", text %red%, text %red%, text %the%, text %the%, text +"blue fox", text %blue fox%, text %blue fox%, text %c++%, text %c++%, int 26

-- trusted search_entries {"fields":["id"],"query":"name"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `entries`.`id`,`entries`.`id` AS agentkit_0 FROM `entries` WHERE (((CONVERT(`entries`.`legacy` USING utf8mb4) COLLATE utf8mb4_general_ci LIKE ? ESCAPE '!' OR CONVERT(`entries`.`raw` USING utf8mb4) COLLATE utf8mb4_general_ci LIKE ? ESCAPE '!'))) ORDER BY `entries`.`id` LIMIT ?;
-- text %name%, text %name%, int 26

-- trusted list_items {"fields":["id"],"include":["owner","parts","tags","label"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`owner_id`,`items`.`id` AS agentkit_0,`items`.`owner_id` AS agentkit_1,`items`.`id` AS agentkit_2,`items`.`id` AS agentkit_3,`items`.`id` AS agentkit_4 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 21
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM ( SELECT `people`.`id`,`people`.`login`,`people`.`name`,`people`.`badge`,ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY `people`.`login` IS NULL,`people`.`login`,`people`.`id`) AS agentkit_0,agentkit_ordinal AS agentkit_1,CAST(`people`.`login` AS BINARY) AS agentkit_2,`people`.`id` AS agentkit_3 FROM `people` JOIN (SELECT 0 AS agentkit_ordinal,? AS agentkit_key0 UNION ALL SELECT 1 AS agentkit_ordinal,? AS agentkit_key0) AS agentkit_keys ON `people`.`id` = agentkit_key0 WHERE ((org_id = ?)) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 2 ORDER BY agentkit_0,agentkit_1 LIMIT ?;
-- int 1, int 2, int 1, int 5
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM ( SELECT `labels`.`id`,`labels`.`text`,ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY `labels`.`id`) AS agentkit_0,agentkit_ordinal AS agentkit_1,`labels`.`id` AS agentkit_2 FROM `labels` JOIN (SELECT 0 AS agentkit_ordinal,? AS agentkit_key0 UNION ALL SELECT 1 AS agentkit_ordinal,? AS agentkit_key0) AS agentkit_keys ON `labels`.`holder_id` = agentkit_key0 WHERE ((org_id = ?) AND `labels`.`holder_type` = ?) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 2 ORDER BY agentkit_0,agentkit_1 LIMIT ?;
-- int 1, int 2, int 1, text items, int 5
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM ( SELECT `parts`.`id`,`parts`.`name`,`parts`.`rank`,ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY `parts`.`rank` DESC,`parts`.`id` DESC) AS agentkit_0,agentkit_ordinal AS agentkit_1,`parts`.`id` AS agentkit_2 FROM `parts` JOIN (SELECT 0 AS agentkit_ordinal,? AS agentkit_key0 UNION ALL SELECT 1 AS agentkit_ordinal,? AS agentkit_key0) AS agentkit_keys ON `parts`.`item_id` = agentkit_key0 WHERE ((org_id = ?)) AND (`parts`.`deleted_at` IS NULL) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 4 ORDER BY agentkit_0,agentkit_1 LIMIT ?;
-- int 1, int 2, int 1, int 9
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM ( SELECT `tags`.`id`,`tags`.`name`,DENSE_RANK() OVER (PARTITION BY agentkit_ordinal ORDER BY `tags`.`id`) AS agentkit_0,agentkit_ordinal AS agentkit_1,`tags`.`id` AS agentkit_2 FROM `tags` JOIN (SELECT `item_tags`.`item_id` AS agentkit_own0,`item_tags`.`tag_id` AS agentkit_related0 FROM `item_tags`) AS agentkit_links ON agentkit_related0 = `tags`.`id` JOIN (SELECT 0 AS agentkit_ordinal,? AS agentkit_key0 UNION ALL SELECT 1 AS agentkit_ordinal,? AS agentkit_key0) AS agentkit_keys ON agentkit_own0 = agentkit_key0 WHERE ((org_id = ?)) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 3 ORDER BY agentkit_0,agentkit_1 LIMIT ?;
-- int 1, int 2, int 1, int 7

-- trusted list_parts {"fields":["id"],"include":["first","siblings"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `parts`.`id`,`parts`.`item_id`,`parts`.`name`,`parts`.`rank` AS agentkit_0,`parts`.`id` AS agentkit_1,`parts`.`item_id` AS agentkit_2,`parts`.`item_id` AS agentkit_3,CAST(`parts`.`name` AS BINARY) AS agentkit_4 FROM `parts` WHERE ((org_id = ?) AND `parts`.`rank` IS NOT NULL) AND (`parts`.`deleted_at` IS NULL) ORDER BY `parts`.`rank` DESC,`parts`.`id` DESC LIMIT ?;
-- int 1, int 4
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `parts`.`id`,`parts`.`item_id`,`parts`.`name`,`parts`.`rank` AS agentkit_0,`parts`.`id` AS agentkit_1,`parts`.`item_id` AS agentkit_2,`parts`.`item_id` AS agentkit_3,CAST(`parts`.`name` AS BINARY) AS agentkit_4 FROM `parts` WHERE ((org_id = ?) AND `parts`.`rank` IS NULL) AND (`parts`.`deleted_at` IS NULL) ORDER BY `parts`.`id` DESC LIMIT ?;
-- int 1, int 4
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM ( SELECT `parts`.`id`,`parts`.`name`,`parts`.`rank`,ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY `parts`.`id`) AS agentkit_0,agentkit_ordinal AS agentkit_1,`parts`.`id` AS agentkit_2 FROM `parts` JOIN (SELECT 0 AS agentkit_ordinal,? AS agentkit_key0 UNION ALL SELECT 1 AS agentkit_ordinal,? AS agentkit_key0) AS agentkit_keys ON `parts`.`item_id` = agentkit_key0 WHERE ((org_id = ?)) AND (`parts`.`deleted_at` IS NULL) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 2 ORDER BY agentkit_0,agentkit_1 LIMIT ?;
-- int 2, int 1, int 1, int 5
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM ( SELECT `parts`.`id`,`parts`.`name`,`parts`.`rank`,ROW_NUMBER() OVER (PARTITION BY agentkit_ordinal ORDER BY `parts`.`rank` DESC,`parts`.`id` DESC) AS agentkit_0,agentkit_ordinal AS agentkit_1,`parts`.`id` AS agentkit_2 FROM `parts` JOIN (SELECT 0 AS agentkit_ordinal,? AS agentkit_key0,CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci AS agentkit_key1 UNION ALL SELECT 1 AS agentkit_ordinal,? AS agentkit_key0,CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_general_ci AS agentkit_key1) AS agentkit_keys ON `parts`.`item_id` = agentkit_key0 AND `parts`.`name` = agentkit_key1 WHERE ((org_id = ?)) AND (`parts`.`deleted_at` IS NULL) ) AS agentkit_rows WHERE agentkit_0 BETWEEN 1 AND 4 ORDER BY agentkit_0,agentkit_1 LIMIT ?;
-- int 2, text 6e616d652032, int 1, text 6e616d652031, int 1, int 9

-- trusted list_items {"fields":["id"],"filter":{"parts":{"some":{"name":"name 1"}},"tags":{"none":{}}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`id` AS agentkit_0,`items`.`id` AS agentkit_1,`items`.`id` AS agentkit_2 FROM `items` WHERE ((org_id = ?) AND ((EXISTS (SELECT 1 FROM (SELECT `parts`.`item_id` AS agentkit_key0 FROM `parts` WHERE ((org_id = ?) AND (`parts`.`name` = ? AND CAST(CONVERT(`parts`.`name` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY))) AND (`parts`.`deleted_at` IS NULL)) AS agentkit_related WHERE agentkit_related.agentkit_key0 = `items`.`id`)) AND (NOT EXISTS (SELECT 1 FROM (SELECT agentkit_own0 AS agentkit_key0 FROM `tags` JOIN (SELECT `item_tags`.`item_id` AS agentkit_own0,`item_tags`.`tag_id` AS agentkit_related0 FROM `item_tags`) AS agentkit_links ON agentkit_related0 = `tags`.`id` WHERE ((org_id = ?))) AS agentkit_related WHERE agentkit_related.agentkit_key0 = `items`.`id`)))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 1, text name 1, text name 1, int 1, int 21

-- checked list_items {"fields":["id"],"filter":{"owner":{"name":"name 1"}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `people`.`id`,`people`.`org_id`,`people`.`refused`,`people`.`marker`,`people`.`login`,`people`.`badge`,`people`.`name`,`people`.`boss_id`,`people`.`id` AS agentkit_0 FROM `people` WHERE ((org_id = ?) AND (`people`.`name` = ? AND CAST(CONVERT(`people`.`name` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY))) ORDER BY `people`.`id` LIMIT ?;
-- int 1, text name 1, text name 1, int 250
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`created_at`,`items`.`updated_at`,`items`.`deleted_at`,`items`.`org_id`,`items`.`refused`,`items`.`marker`,`items`.`title`,`items`.`note`,`items`.`code`,`items`.`status`,`items`.`grade`,`items`.`score`,`items`.`big`,`items`.`ratio`+0e0 AS `ratio`,`items`.`weight`,`items`.`price`,`items`.`done`,`items`.`due_at`,`items`.`day`,`items`.`seen`,`items`.`span`,`items`.`salary`,`items`.`owner_id`,`items`.`id` AS agentkit_0,`items`.`owner_id` AS agentkit_1 FROM `items` WHERE ((org_id = ?) AND (EXISTS (SELECT 1 FROM (SELECT `people`.`id` AS agentkit_key0 FROM `people` WHERE ((org_id = ?) AND (`people`.`id` = ?))) AS agentkit_related WHERE agentkit_related.agentkit_key0 = `items`.`owner_id`))) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 1, int 1, int 21

-- trusted list_parts {"fields":["id"],"filter":{"first":{"name":"name 1"}}}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `parts`.`id`,`parts`.`item_id`,`parts`.`rank` AS agentkit_0,`parts`.`id` AS agentkit_1,`parts`.`item_id` AS agentkit_2 FROM `parts` WHERE ((org_id = ?) AND (EXISTS (SELECT 1 FROM (SELECT `parts`.`item_id` AS agentkit_key0,CASE WHEN (`parts`.`name` = ? AND CAST(CONVERT(`parts`.`name` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) THEN 1 ELSE 0 END AS agentkit_meets,ROW_NUMBER() OVER (PARTITION BY `parts`.`item_id` ORDER BY `parts`.`id`) AS agentkit_rank FROM `parts` WHERE ((org_id = ?)) AND (`parts`.`deleted_at` IS NULL)) AS agentkit_related WHERE agentkit_related.agentkit_key0 = `parts`.`item_id` AND agentkit_related.agentkit_rank = 1 AND agentkit_related.agentkit_meets = 1)) AND `parts`.`rank` IS NOT NULL) AND (`parts`.`deleted_at` IS NULL) ORDER BY `parts`.`rank` DESC,`parts`.`id` DESC LIMIT ?;
-- int 1, text name 1, text name 1, int 1, int 4
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `parts`.`id`,`parts`.`item_id`,`parts`.`rank` AS agentkit_0,`parts`.`id` AS agentkit_1,`parts`.`item_id` AS agentkit_2 FROM `parts` WHERE ((org_id = ?) AND (EXISTS (SELECT 1 FROM (SELECT `parts`.`item_id` AS agentkit_key0,CASE WHEN (`parts`.`name` = ? AND CAST(CONVERT(`parts`.`name` USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)) THEN 1 ELSE 0 END AS agentkit_meets,ROW_NUMBER() OVER (PARTITION BY `parts`.`item_id` ORDER BY `parts`.`id`) AS agentkit_rank FROM `parts` WHERE ((org_id = ?)) AND (`parts`.`deleted_at` IS NULL)) AS agentkit_related WHERE agentkit_related.agentkit_key0 = `parts`.`item_id` AND agentkit_related.agentkit_rank = 1 AND agentkit_related.agentkit_meets = 1)) AND `parts`.`rank` IS NULL) AND (`parts`.`deleted_at` IS NULL) ORDER BY `parts`.`id` DESC LIMIT ?;
-- int 1, text name 1, text name 1, int 1, int 4

-- trusted aggregate_items {}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT count(*) AS agentkit_0 FROM ( SELECT 1 AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows ) AS agentkit_rows LIMIT ?;
-- int 1, int 21

-- checked aggregate_items {"group_by":["status"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ `items`.`id`,`items`.`created_at`,`items`.`updated_at`,`items`.`deleted_at`,`items`.`org_id`,`items`.`refused`,`items`.`marker`,`items`.`title`,`items`.`note`,`items`.`code`,`items`.`status`,`items`.`grade`,`items`.`score`,`items`.`big`,`items`.`ratio`+0e0 AS `ratio`,`items`.`weight`,`items`.`price`,`items`.`done`,`items`.`due_at`,`items`.`day`,`items`.`seen`,`items`.`span`,`items`.`salary`,`items`.`owner_id`,`items`.`id` AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ORDER BY `items`.`id` LIMIT ?;
-- int 1, int 1000

-- trusted aggregate_items {"group_by":["status","done"],"metrics":["count","sum_price","avg_score","avg_weight","min_created_at","distinct_title"],"having":{"sum_price":{"gt":1}},"sort":["-count"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,agentkit_rows.agentkit_1 AS agentkit_1,count(*) AS agentkit_2,count(agentkit_rows.agentkit_2) AS agentkit_3,sum(agentkit_rows.agentkit_2) AS agentkit_4,count(agentkit_rows.agentkit_3) AS agentkit_5,sum(agentkit_rows.agentkit_3) AS agentkit_6,count(agentkit_rows.agentkit_4) AS agentkit_7,sum(agentkit_rows.agentkit_4) AS agentkit_8,count(agentkit_rows.agentkit_5) AS agentkit_9,min(agentkit_rows.agentkit_5) AS agentkit_10,count(DISTINCT agentkit_rows.agentkit_6) AS agentkit_11 FROM ( SELECT COALESCE(CAST(CONVERT(`items`.`status` USING utf8mb4) AS BINARY),'') AS agentkit_0,COALESCE(`items`.`done`,0) AS agentkit_1,COALESCE(`items`.`price`,0) AS agentkit_2,`items`.`score` AS agentkit_3,(`items`.`weight`+0e0) AS agentkit_4,COALESCE(`items`.`created_at`,CAST('0001-01-01' AS DATETIME(6))) AS agentkit_5,COALESCE(CAST(CONVERT(`items`.`title` USING utf8mb4) AS BINARY),'') AS agentkit_6 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0,agentkit_rows.agentkit_1 ) AS agentkit_rows WHERE 1=1 AND (agentkit_4 > CAST(? AS DECIMAL(65,30))) ORDER BY agentkit_2 DESC,agentkit_0 IS NULL,agentkit_0,agentkit_1 IS NULL,agentkit_1 LIMIT ?;
-- int 1, text 1, int 21

-- trusted aggregate_items {"group_by":["grade"],"metrics":["median_big"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(agentkit_rows.agentkit_1) AS agentkit_1,max(CASE WHEN agentkit_1_rank = (((agentkit_1_of-1)*50) DIV 100)+1 THEN agentkit_rows.agentkit_1 END) AS agentkit_2,max(CASE WHEN agentkit_1_rank = (((agentkit_1_of-1)*50) DIV 100)+2 THEN agentkit_rows.agentkit_1 END) AS agentkit_3 FROM (SELECT agentkit_rows.*,ROW_NUMBER() OVER (PARTITION BY agentkit_0 ORDER BY agentkit_rows.agentkit_1 IS NULL,agentkit_rows.agentkit_1) AS agentkit_1_rank,count(agentkit_rows.agentkit_1) OVER (PARTITION BY agentkit_0) AS agentkit_1_of FROM ( SELECT COALESCE(`items`.`grade`,0) AS agentkit_0,COALESCE(`items`.`big`,0) AS agentkit_1 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0 LIMIT ?;
-- int 1, int 21

-- trusted aggregate_items {"group_by":["owner.name","tags.name"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,agentkit_rows.agentkit_1 AS agentkit_1,count(*) AS agentkit_2 FROM ( SELECT agentkit_group0 AS agentkit_0,agentkit_group1 AS agentkit_1 FROM `items` LEFT JOIN (SELECT `people`.`id` AS agentkit_key0,COALESCE(CAST(CONVERT(`people`.`name` USING utf8mb4) AS BINARY),'') AS agentkit_group0 FROM `people` WHERE ((org_id = ?))) AS agentkit_related0 ON agentkit_related0.agentkit_key0 = `items`.`owner_id` LEFT JOIN (SELECT DISTINCT agentkit_own0 AS agentkit_key0,COALESCE(CAST(CONVERT(`tags`.`name` USING utf8mb4) AS BINARY),'') AS agentkit_group1 FROM `tags` JOIN (SELECT `item_tags`.`item_id` AS agentkit_own0,`item_tags`.`tag_id` AS agentkit_related0 FROM `item_tags`) AS agentkit_links ON agentkit_related0 = `tags`.`id` WHERE ((org_id = ?))) AS agentkit_related2 ON agentkit_related2.agentkit_key0 = `items`.`id` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0,agentkit_rows.agentkit_1 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0,agentkit_1 IS NULL,agentkit_1 LIMIT ?;
-- int 1, int 1, int 1, int 21

-- trusted aggregate_odds {"group_by":["uid","mood"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,agentkit_rows.agentkit_1 AS agentkit_1,count(*) AS agentkit_2 FROM ( SELECT CAST(lower(`odds`.`uid`) AS BINARY) AS agentkit_0,CAST(CONVERT(`odds`.`mood` USING utf8mb4) AS BINARY) AS agentkit_1 FROM `odds` WHERE ((org_id = ?)) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0,agentkit_rows.agentkit_1 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0,agentkit_1 IS NULL,agentkit_1 LIMIT ?;
-- int 1, int 26

-- trusted aggregate_nodes {"group_by":["tags"]}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT agentkit_element AS agentkit_0 FROM `nodes` LEFT JOIN (SELECT DISTINCT CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(agentkit_item) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(agentkit_item) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) AS agentkit_element,agentkit_owner0 FROM (SELECT `nodes`.`tags`,`nodes`.`id` AS agentkit_owner0 FROM `nodes` WHERE ((org_id = ? AND id > 0))) AS `nodes`,JSON_TABLE(CASE WHEN JSON_TYPE(JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`tags` USING utf8mb4)) THEN CONVERT(`nodes`.`tags` USING utf8mb4) END,_utf8mb4'$')) IN (_utf8mb4'ARRAY') THEN JSON_EXTRACT(CASE WHEN JSON_VALID(CONVERT(`nodes`.`tags` USING utf8mb4)) THEN CONVERT(`nodes`.`tags` USING utf8mb4) END,_utf8mb4'$') END,'$[*]' COLUMNS(agentkit_item JSON PATH '$')) AS agentkit_items WHERE CAST(CONVERT((CONVERT((CASE WHEN JSON_TYPE(agentkit_item) IN (_utf8mb4'STRING') THEN JSON_UNQUOTE(agentkit_item) END) USING utf8mb4) COLLATE utf8mb4_general_ci) USING utf8mb4) AS BINARY) IS NOT NULL) AS agentkit_elements ON agentkit_owner0 <=> `nodes`.`id` WHERE ((org_id = ? AND id > 0)) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0 LIMIT ?;
-- int 1, int 1, int 51

-- trusted aggregate_items {"group_by":["created_at"],"interval":"day"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT ((COALESCE((COALESCE(TO_SECONDS(`items`.`created_at`),IF(YEAR(`items`.`created_at`)=0,366*86400,TO_SECONDS(MAKEDATE(YEAR(`items`.`created_at`),1)+INTERVAL MONTH(`items`.`created_at`)-1 MONTH)+(DAY(`items`.`created_at`)-1)*86400+TIME_TO_SEC(TIME(`items`.`created_at`)) DIV 1))-62167219200),-62135596800)+(0)+62135596800) DIV 86400) AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0 LIMIT ?;
-- int 1, int 21

-- trusted aggregate_items {"group_by":["seen"],"interval":"week"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT (((((CASE WHEN CAST(COALESCE(`items`.`seen`,0) AS SIGNED)<-62135596800000 THEN -62135596800000 WHEN CAST(COALESCE(`items`.`seen`,0) AS SIGNED)>253402300799000 THEN 253402300799000 ELSE CAST(COALESCE(`items`.`seen`,0) AS SIGNED) END)-((CASE WHEN CAST(COALESCE(`items`.`seen`,0) AS SIGNED)<-62135596800000 THEN -62135596800000 WHEN CAST(COALESCE(`items`.`seen`,0) AS SIGNED)>253402300799000 THEN 253402300799000 ELSE CAST(COALESCE(`items`.`seen`,0) AS SIGNED) END)%1000+1000)%1000) DIV 1000)+(0)+62135596800) DIV 604800) AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0 LIMIT ?;
-- int 1, int 21

-- trusted aggregate_items {"group_by":["day"],"interval":"month"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT EXTRACT(YEAR_MONTH FROM FROM_DAYS((((COALESCE(TO_SECONDS(`items`.`day`),IF(YEAR(`items`.`day`)=0,366*86400,TO_SECONDS(MAKEDATE(YEAR(`items`.`day`),1)+INTERVAL MONTH(`items`.`day`)-1 MONTH)+(DAY(`items`.`day`)-1)*86400+TIME_TO_SEC(TIME(`items`.`day`)) DIV 1))-62167219200)+(0)+62135596800) DIV 86400)+366)) AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0 LIMIT ?;
-- int 1, int 21

-- trusted aggregate_entries {"group_by":["booked"],"interval":"day"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT (((COALESCE(TO_SECONDS(`entries`.`booked`),IF(YEAR(`entries`.`booked`)=0,366*86400,TO_SECONDS(MAKEDATE(YEAR(`entries`.`booked`),1)+INTERVAL MONTH(`entries`.`booked`)-1 MONTH)+(DAY(`entries`.`booked`)-1)*86400+TIME_TO_SEC(TIME(`entries`.`booked`)) DIV 1))-62167219200)+(0)+62135596800) DIV 86400) AS agentkit_0 FROM `entries` ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0 LIMIT ?;
-- int 26

-- trusted aggregate_items {"group_by":["due_at"],"interval":"month","time_zone":"Asia/Dubai"}
/* agentkit _ */ /*M! SET STATEMENT max_statement_time=_ FOR */ SELECT /*+ MAX_EXECUTION_TIME(_) */ * FROM (SELECT agentkit_rows.agentkit_0 AS agentkit_0,count(*) AS agentkit_1 FROM ( SELECT EXTRACT(YEAR_MONTH FROM FROM_DAYS((((COALESCE(TO_SECONDS(`items`.`due_at`),IF(YEAR(`items`.`due_at`)=0,366*86400,TO_SECONDS(MAKEDATE(YEAR(`items`.`due_at`),1)+INTERVAL MONTH(`items`.`due_at`)-1 MONTH)+(DAY(`items`.`due_at`)-1)*86400+TIME_TO_SEC(TIME(`items`.`due_at`)) DIV 1))-62167219200)+CASE WHEN (COALESCE(TO_SECONDS(`items`.`due_at`),IF(YEAR(`items`.`due_at`)=0,366*86400,TO_SECONDS(MAKEDATE(YEAR(`items`.`due_at`),1)+INTERVAL MONTH(`items`.`due_at`)-1 MONTH)+(DAY(`items`.`due_at`)-1)*86400+TIME_TO_SEC(TIME(`items`.`due_at`)) DIV 1))-62167219200)<-1577936472 THEN CASE WHEN (COALESCE(TO_SECONDS(`items`.`due_at`),IF(YEAR(`items`.`due_at`)=0,366*86400,TO_SECONDS(MAKEDATE(YEAR(`items`.`due_at`),1)+INTERVAL MONTH(`items`.`due_at`)-1 MONTH)+(DAY(`items`.`due_at`)-1)*86400+TIME_TO_SEC(TIME(`items`.`due_at`)) DIV 1))-62167219200)<-2208988800 THEN (0) ELSE (13272) END ELSE CASE WHEN (COALESCE(TO_SECONDS(`items`.`due_at`),IF(YEAR(`items`.`due_at`)=0,366*86400,TO_SECONDS(MAKEDATE(YEAR(`items`.`due_at`),1)+INTERVAL MONTH(`items`.`due_at`)-1 MONTH)+(DAY(`items`.`due_at`)-1)*86400+TIME_TO_SEC(TIME(`items`.`due_at`)) DIV 1))-62167219200)<4102444800 THEN (14400) ELSE (0) END END+62135596800) DIV 86400)+366)) AS agentkit_0 FROM `items` WHERE ((org_id = ?)) AND (`items`.`deleted_at` IS NULL) ) AS agentkit_rows GROUP BY agentkit_rows.agentkit_0 ) AS agentkit_rows ORDER BY agentkit_0 IS NULL,agentkit_0 LIMIT ?;
-- int 1, int 21

-- doctor: no index serves items.title, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_eb53f417` ON `items` (`title`, `id`);

-- doctor: no index serves items.code, so a call that filters by it may read the whole table
CREATE INDEX `items_idx_4de44bba` ON `items` (`code`, `id`);

-- doctor: no index serves items.status, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_da45b7e5` ON `items` (`status`, `id`);

-- doctor: no index serves items.grade, so a call that filters by it may read the whole table
CREATE INDEX `items_idx_4cbc337c` ON `items` (`grade`, `id`);

-- doctor: no index serves items.score, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_70b399ae` ON `items` (`score`, `id`);

-- doctor: no index serves items.big, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_2a41c176` ON `items` (`big`, `id`);

-- doctor: no index serves items.ratio, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_cf91ff82` ON `items` (`ratio`, `id`);

-- doctor: no index serves items.weight, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_eae15353` ON `items` (`weight`, `id`);

-- doctor: no index serves items.price, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_8ed0c48d` ON `items` (`price`, `id`);

-- doctor: no index serves items.done, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_b95ff80a` ON `items` (`done`, `id`);

-- doctor: no index serves items.created_at, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_70340983` ON `items` (`created_at`, `id`);

-- doctor: no index serves items.due_at, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_f10809f9` ON `items` (`due_at`, `id`);

-- doctor: no index serves items.day, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_c79eacf8` ON `items` (`day`, `id`);

-- doctor: no index serves items.seen, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_8632516b` ON `items` (`seen`, `id`);

-- doctor: no index serves items.span, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_a0b04f1c` ON `items` (`span`, `id`);

-- doctor: no index serves items.salary, so a call that sorts by it may read the whole table
CREATE INDEX `items_idx_dd7e49ec` ON `items` (`salary`, `id`);

-- doctor: no index serves items.owner_id, so a call that filters through owner may read the whole table
CREATE INDEX `items_idx_931de6ca` ON `items` (`owner_id`);

-- doctor: no index serves parts.item_id, so a call that includes parts may read the whole table
CREATE INDEX `parts_idx_30a43984` ON `parts` (`item_id`);

-- doctor: no index serves item_tags.item_id, so a call that includes tags may read the whole table
CREATE INDEX `item_tags_idx_9e0b789b` ON `item_tags` (`item_id`);

-- doctor: no index serves item_tags.tag_id, so a call that filters through tags may read the whole table
CREATE INDEX `item_tags_idx_63a9c092` ON `item_tags` (`tag_id`);

-- doctor: no index serves labels.holder_id, so a call that includes label may read the whole table
CREATE INDEX `labels_idx_08093b74` ON `labels` (`holder_id`);

-- doctor: no index serves people.boss_id, so a call that filters through boss may read the whole table
CREATE INDEX `people_idx_83b4dae0` ON `people` (`boss_id`);

-- doctor: no index serves parts.name, so a call that filters by it may read the whole table
CREATE INDEX `parts_idx_ed74b2e5` ON `parts` (`name`(191), `id`);

-- doctor: no index serves parts.rank, so a call that sorts by it may read the whole table
CREATE INDEX `parts_idx_4ca795f0` ON `parts` (`rank`, `id`);

-- doctor: no index serves tags.name, so a call that filters by it may read the whole table
CREATE INDEX `tags_idx_b865a645` ON `tags` (`name`(191), `id`);

-- doctor: no index serves labels.text, so a call that filters by it may read the whole table
CREATE INDEX `labels_idx_79dd08bd` ON `labels` (`text`(191), `id`);

-- doctor: no index serves odds.order, so a call that sorts by it may read the whole table
CREATE INDEX `odds_idx_183c95ba` ON `odds` (`order`, `id`);

-- doctor: no index serves odds.group, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_1d437d2d` ON `odds` (`group`(191), `id`);

-- doctor: no index serves odds.uid, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_557cd168` ON `odds` (`uid`, `id`);

-- doctor: no index serves odds.ref, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_020fb98c` ON `odds` (`ref`, `id`);

-- doctor: no index serves odds.amount, so a call that sorts by it may read the whole table
CREATE INDEX `odds_idx_58237f7e` ON `odds` (`amount`, `id`);

-- doctor: no index serves odds.level, so a call that sorts by it may read the whole table
CREATE INDEX `odds_idx_c15f01c1` ON `odds` (`level`, `id`);

-- doctor: no index serves odds.count, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_15632515` ON `odds` (`count`, `id`);

-- doctor: no index serves odds.at, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_2c71f00a` ON `odds` (`at`, `id`);

-- doctor: no index serves odds.card, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_76327983` ON `odds` (`card`(191), `id`);

-- doctor: no index serves odds.shout, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_8fb81057` ON `odds` (`shout`(191), `id`);

-- doctor: no index serves odds.boxed, so a call that filters by it may read the whole table
CREATE INDEX `odds_idx_0d1fe10f` ON `odds` (`boxed`(191), `id`);

-- doctor: no index serves odds.small, so a call that sorts by it may read the whole table
CREATE INDEX `odds_idx_ecb8cc71` ON `odds` (`small`, `id`);

-- doctor: no index serves odds.naive, so a call that sorts by it may read the whole table
CREATE INDEX `odds_idx_5800be2f` ON `odds` (`naive`, `id`);

-- doctor: no index serves swipes.door, so a call that filters by it may read the whole table
CREATE INDEX `swipes_idx_12e5ad71` ON `swipes` (`door`(191));

-- doctor: no index serves swipes.n, so a call that sorts by it may read the whole table
CREATE INDEX `swipes_idx_fcf23484` ON `swipes` (`n`);

-- doctor: no index serves nodes.alias, so a call that sorts by it may read the whole table
CREATE INDEX `nodes_idx_7bffcda7` ON `nodes` (`alias`, `id`);

-- doctor: no index serves nodes.expires, so a call that sorts by it may read the whole table
CREATE INDEX `nodes_idx_fe6cd735` ON `nodes` (`expires`, `id`);

-- doctor: no index serves nodes.credit, so a call that sorts by it may read the whole table
CREATE INDEX `nodes_idx_1c80cc2f` ON `nodes` (`credit`, `id`);

-- doctor: no index serves nodes.retired, so a call that sorts by it may read the whole table
CREATE INDEX `nodes_idx_6dcb2f7b` ON `nodes` (`retired`, `id`);

-- doctor: in maskeds, roles cannot be filtered, sorted or grouped, since its column roles holds the text of an array; the application must store the list as JSON, or in a PostgreSQL array
;

-- doctor: no index serves entries.total, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_9e4deb28` ON `entries` (`total`, `id`);

-- doctor: no index serves entries.expires, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_a8857972` ON `entries` (`expires`, `id`);

-- doctor: no index serves entries.nanos, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_d9f4a34c` ON `entries` (`nanos`, `id`);

-- doctor: no index serves entries.serial, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_d7ad168e` ON `entries` (`serial`, `id`);

-- doctor: no index serves entries.booked, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_1a71e3b2` ON `entries` (`booked`, `id`);

-- doctor: no index serves entries.paid, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_a27275e5` ON `entries` (`paid`, `id`);

-- doctor: no index serves entries.rate, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_29a1725b` ON `entries` (`rate`, `id`);

-- doctor: no index serves entries.closed, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_6da18886` ON `entries` (`closed`, `id`);

-- doctor: no index serves entries.legacy, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_ec851094` ON `entries` (`legacy`, `id`);

-- doctor: no index serves entries.born, so a call that sorts by it may read the whole table
CREATE INDEX `entries_idx_efa647c3` ON `entries` (`born`, `id`);

