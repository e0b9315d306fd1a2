-- Frozen: tables as the release that added undo stores them. Add a sample; never edit this one.
CREATE TABLE IF NOT EXISTS agentkit_schema (
  name TEXT COLLATE "C" NOT NULL,
  version BIGINT NOT NULL,
  PRIMARY KEY (name));
CREATE TABLE IF NOT EXISTS agentkit_changes (
  subject TEXT COLLATE "C" NOT NULL,
  request_id TEXT COLLATE "C" NOT NULL,
  id TEXT COLLATE "C" NOT NULL,
  client TEXT COLLATE "C" NOT NULL,
  token_id TEXT COLLATE "C" NOT NULL,
  tool TEXT COLLATE "C" NOT NULL,
  arguments TEXT COLLATE "C" NOT NULL,
  status TEXT COLLATE "C" NOT NULL,
  made_at BIGINT NOT NULL,
  decided_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  decided_by TEXT COLLATE "C" NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (subject, request_id));
CREATE INDEX agentkit_changes_id ON agentkit_changes (id);
CREATE INDEX agentkit_changes_made_at ON agentkit_changes (made_at);
CREATE INDEX agentkit_changes_status ON agentkit_changes (status);
CREATE TABLE IF NOT EXISTS agentkit_change_records (
  change_id TEXT COLLATE "C" NOT NULL,
  ordinal BIGINT NOT NULL,
  made_at BIGINT NOT NULL,
  resource TEXT COLLATE "C" NOT NULL,
  record_key TEXT COLLATE "C" NOT NULL,
  detail TEXT NOT NULL,
  copies TEXT NOT NULL,
  PRIMARY KEY (change_id, ordinal));
CREATE INDEX agentkit_change_records_key ON agentkit_change_records (resource, record_key);
CREATE INDEX agentkit_change_records_made_at ON agentkit_change_records (made_at);
ALTER TABLE agentkit_changes ADD COLUMN overruled_by TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE agentkit_changes ADD COLUMN overruled_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE agentkit_changes ADD COLUMN undone_by TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE agentkit_changes ADD COLUMN detail_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE agentkit_changes ADD COLUMN account TEXT COLLATE "C" NOT NULL DEFAULT '';
INSERT INTO agentkit_schema (name, version) VALUES
  ('changes',1),
  ('changes.2',1),
  ('changes.3',1);
INSERT INTO agentkit_changes (subject, request_id, id, client, token_id, tool, arguments, status, made_at, decided_at, expires_at, decided_by, detail, overruled_by, overruled_at, undone_by, detail_bytes, account) VALUES
  ('tester','deleted','0663eb83a3dfbbt5lftdc534v2nd7gsd','','','delete_order','80b3e099c1a975bc832a711b18c1fe69a1998728bea1780731777235df19180b','applied',1798713037283259,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','made','0663eb83a3a096su63z65kkomqpx3p6i','','','create_order','469d5d3e6225328a58f5645fce8451537ff57b4badcaedf029dce0f71f28164e','applied',1798713037267094,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','noted','0663eb83a3c20dfuuro4ijzp2gl3yltn','','','update_order','29304aa43a0b5d3abb6718ab61c0e7d0e6bba3f5ccba14a2e153229ff95ea4f7','applied',1798713037275661,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','overruled','0663eb83a4240ciul6ghkjqjvhb2ygrv','','','update_order','8f598e5f69e1bdb4c003a19d8e1f995362caac83a3ee131bc02f01e8dfe28a05','rejected',1798713037300748,1798713037305424,4102444800000000,'bob','{"permissions":["mcp:write"],"records":[{"resource":"order","ability":"update","key":[{"name":"id","from":2}],"shown":[{"name":"id","from":2},{"name":"number","from":"B"},{"name":"state","from":"open"},{"name":"note","from":"second"},{"name":"version","from":2}],"changed":[{"name":"state","from":"open","to":"paid"}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399"}]}','ann',1798713037304665,'',473,'7'),
  ('tester','raised','0663eb83a3faa7hhnmgayfi7xpefjgel','','','update_line','a5de09f1f50f3a9d6807bb91de5800c93e7fb0d365e7b4124a767dd9f02b477c','applied',1798713037290151,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','relinked','0663eb83a3cb22mmzbf4cqzwn35hpvzq','','','update_order','daeb09e597fdeff668f7626e942ff8027a038c0b689a08b5889505908e3263e9','applied',1798713037277986,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','renamed','0663eb83a405a2lpifjmbe44cqiwozdb','','','update_line','1fdf0ab2590f801fa1bfdf403f70d290697b54b62215403d136f36cc0b085dab','applied',1798713037292962,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','undo','0663eb83a418715fytvcysdrl5rxmaj5','','','undo_change','ff76e1c24887eaaebe1836a8c1531b249d88b1f356ea4724b09c9e3e2f0469de','applied',1798713037297777,0,0,'','{"permissions":["mcp:write"],"inputs":[{"name":"change","to":"0663eb83a40e5cinoqt64kerrhprz2jw"}]}','',0,'',98,'7'),
  ('tester','undone','0663eb83a40e5cinoqt64kerrhprz2jw','','','update_order','ac5618a46bb15438debb295d4152d30476c4e205a8943f2095faf46607262ec4','applied',1798713037295196,0,0,'','{"permissions":["mcp:write"]}','',0,'0663eb83a418715fytvcysdrl5rxmaj5',29,'7'),
  ('tester','waiting','0663eb83a41f48g6hb5fz7hlgsksa4d3','','','update_order','c4ad535047f01e1bffb0ea912bfa25dd069541102d55194155306aaf664920bf','needs_approval',1798713037299528,0,4102444800000000,'','{"permissions":["mcp:write"],"records":[{"resource":"order","ability":"update","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"number","from":"A"},{"name":"state","from":"open"},{"name":"note","from":null},{"name":"version","from":2}],"changed":[{"name":"state","from":"open","to":"paid"}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399"}]}','',0,'',469,'7');
INSERT INTO agentkit_change_records (change_id, ordinal, made_at, resource, record_key, detail, copies) VALUES
  ('0663eb83a3a096su63z65kkomqpx3p6i',0,1798713037267094,'order','id=1','{"resource":"order","ability":"create","key":[{"name":"id","from":1}],"changed":[{"name":"id","to":1},{"name":"number","to":"A"},{"name":"state","to":"open"},{"name":"version","to":0}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}]}',''),
  ('0663eb83a3a096su63z65kkomqpx3p6i',1,1798713037267094,'line','id=1','{"resource":"line","ability":"create","key":[{"name":"id","from":1}],"changed":[{"name":"id","to":1},{"name":"order_id","to":1},{"name":"sku","to":"x"},{"name":"amount","to":2}],"identity":"a5958fd8ae6828532b873caf98bb04128d4d6edcb98803f6fae7b0861b3b4f46","scope":"809f32e341b81530bd446add811f4e1d7a299db405997145a45ccea4b6fd6ae3"}',''),
  ('0663eb83a3a096su63z65kkomqpx3p6i',2,1798713037267094,'line','id=2','{"resource":"line","ability":"create","key":[{"name":"id","from":2}],"changed":[{"name":"id","to":2},{"name":"order_id","to":1},{"name":"sku","to":"y"},{"name":"amount","to":3}],"identity":"736a02fbb1ab1b2d6a31b8da273d554d1ff3c13f792e693191b1ffbd4380199a","scope":"809f32e341b81530bd446add811f4e1d7a299db405997145a45ccea4b6fd6ae3"}',''),
  ('0663eb83a3a096su63z65kkomqpx3p6i',3,1798713037267094,'order','id=2','{"resource":"order","ability":"create","key":[{"name":"id","from":2}],"changed":[{"name":"id","to":2},{"name":"number","to":"B"},{"name":"state","to":"open"},{"name":"version","to":0}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}]}',''),
  ('0663eb83a3a096su63z65kkomqpx3p6i',4,1798713037267094,'order','id=3','{"resource":"order","ability":"create","key":[{"name":"id","from":3}],"changed":[{"name":"id","to":3},{"name":"number","to":"C"},{"name":"state","to":"open"},{"name":"version","to":0}],"identity":"619dc61f03aa5b43a970da2c66851ad9eb0f0c6a8687168e80ad34420a16561c","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}]}',''),
  ('0663eb83a3c20dfuuro4ijzp2gl3yltn',0,1798713037275661,'order','id=2','{"resource":"order","ability":"update","key":[{"name":"id","from":2}],"changed":[{"name":"note","from":null,"to":"first \"é\\"},{"name":"version","from":0,"to":1}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399","copied":true}','{"named":["note"],"was":{"note":""},"wrote":{"note":"text:\"first \\\"é\\\\\""},"read":{"note":""}}'),
  ('0663eb83a3cb22mmzbf4cqzwn35hpvzq',0,1798713037277986,'order','id=2','{"resource":"order","ability":"update","key":[{"name":"id","from":2}],"changed":[{"name":"note","from":"first \"é\\","to":"second"},{"name":"version","from":1,"to":2}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":2}],"shown":[{"name":"id","from":2},{"name":"name","from":"rush"}],"identity":"fa55a5656bcc12cff4de65c3fb1d2c6e96687a272eadbe63644aebf2aff354d8"}},{"relation":"tags","target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}],"copied":true}','{"named":["note"],"was":{"note":"text:\"first \\\"é\\\\\""},"wrote":{"note":"text:\"second\""},"read":{"note":"text:\"first \\\"é\\\\\""},"joins":[{},{"read":{"order_id":"int:2","tag_id":"int:1"}}]}'),
  ('0663eb83a3dfbbt5lftdc534v2nd7gsd',0,1798713037283259,'order','id=3','{"resource":"order","ability":"delete","key":[{"name":"id","from":3}],"changed":[{"name":"id","from":3},{"name":"number","from":"C"},{"name":"state","from":"open"},{"name":"version","from":0}],"absent":true,"identity":"619dc61f03aa5b43a970da2c66851ad9eb0f0c6a8687168e80ad34420a16561c","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399","copied":true}','{"was":{"deleted_at":""},"wrote":{"deleted_at":"text:\"2026-03-01 09:00:00+00\""},"read":{"deleted_at":""}}'),
  ('0663eb83a3faa7hhnmgayfi7xpefjgel',0,1798713037290151,'line','id=1','{"resource":"line","ability":"update","key":[{"name":"id","from":1}],"changed":[{"name":"amount","from":2,"to":4}],"identity":"c9e314c58428249e79d9f606cf737d672f17139b1f1ebf2cf3708e85e6c3a259","scope":"809f32e341b81530bd446add811f4e1d7a299db405997145a45ccea4b6fd6ae3","copied":true,"found":"a5958fd8ae6828532b873caf98bb04128d4d6edcb98803f6fae7b0861b3b4f46"}','{"named":["amount"],"was":{"amount":"text:\"2\""},"wrote":{"amount":"text:\"4\""},"read":{"amount":"int:2"}}'),
  ('0663eb83a405a2lpifjmbe44cqiwozdb',0,1798713037292962,'line','id=1','{"resource":"line","ability":"update","key":[{"name":"id","from":1}],"changed":[{"name":"sku","from":"x","to":"z"}],"identity":"141930a4d21caccbe228678ae233a7395bd949eef38766c2a4661f65dabc6320","scope":"809f32e341b81530bd446add811f4e1d7a299db405997145a45ccea4b6fd6ae3","copied":true,"found":"c9e314c58428249e79d9f606cf737d672f17139b1f1ebf2cf3708e85e6c3a259"}','{"named":["sku"],"was":{"sku":"text:\"x\""},"wrote":{"sku":"text:\"z\""},"read":{"sku":"text:\"x\""}}'),
  ('0663eb83a40e5cinoqt64kerrhprz2jw',0,1798713037295196,'order','id=1','{"resource":"order","ability":"update","key":[{"name":"id","from":1}],"changed":[{"name":"note","from":null,"to":"wrong"},{"name":"version","from":0,"to":1}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399","copied":true}','{"named":["note"],"was":{"note":""},"wrote":{"note":"text:\"wrong\""},"read":{"note":""}}'),
  ('0663eb83a418715fytvcysdrl5rxmaj5',0,1798713037297777,'order','id=1','{"resource":"order","ability":"undo","key":[{"name":"id","from":1}],"changed":[{"name":"note","from":"wrong","to":null},{"name":"version","from":1,"to":2}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"5df87b0c502f0b026394effbbd77e34a9a48d7f26979c6406aba14409ec89399"}','');
