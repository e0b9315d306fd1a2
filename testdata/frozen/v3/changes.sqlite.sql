-- Frozen: tables as the release that added undo stores them. Add a sample; never edit this one.
CREATE TABLE IF NOT EXISTS agentkit_schema (
  name TEXT NOT NULL,
  version INTEGER NOT NULL,
  PRIMARY KEY (name));
CREATE TABLE IF NOT EXISTS agentkit_changes (
  subject TEXT NOT NULL,
  request_id TEXT NOT NULL,
  id TEXT NOT NULL,
  client TEXT NOT NULL,
  token_id TEXT NOT NULL,
  tool TEXT NOT NULL,
  arguments TEXT NOT NULL,
  status TEXT NOT NULL,
  made_at INTEGER NOT NULL,
  decided_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  decided_by TEXT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (subject, request_id));
CREATE INDEX agentkit_changes_id ON agentkit_changes (id);
CREATE INDEX agentkit_changes_made_at ON agentkit_changes (made_at);
CREATE INDEX agentkit_changes_status ON agentkit_changes (status);
CREATE TABLE IF NOT EXISTS agentkit_change_records (
  change_id TEXT NOT NULL,
  ordinal INTEGER NOT NULL,
  made_at INTEGER NOT NULL,
  resource TEXT NOT NULL,
  record_key TEXT NOT NULL,
  detail TEXT NOT NULL,
  copies TEXT NOT NULL,
  PRIMARY KEY (change_id, ordinal));
CREATE INDEX agentkit_change_records_key ON agentkit_change_records (resource, record_key);
CREATE INDEX agentkit_change_records_made_at ON agentkit_change_records (made_at);
ALTER TABLE agentkit_changes ADD COLUMN overruled_by TEXT NOT NULL DEFAULT '';
ALTER TABLE agentkit_changes ADD COLUMN overruled_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE agentkit_changes ADD COLUMN undone_by TEXT NOT NULL DEFAULT '';
ALTER TABLE agentkit_changes ADD COLUMN detail_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE agentkit_changes ADD COLUMN account TEXT NOT NULL DEFAULT '';
INSERT INTO agentkit_schema (name, version) VALUES
  ('changes',1),
  ('changes.2',1),
  ('changes.3',1);
INSERT INTO agentkit_changes (subject, request_id, id, client, token_id, tool, arguments, status, made_at, decided_at, expires_at, decided_by, detail, overruled_by, overruled_at, undone_by, detail_bytes, account) VALUES
  ('tester','deleted','0663eb83a25501y2b7kkojbm7iivj2am','','','delete_order','80b3e099c1a975bc832a711b18c1fe69a1998728bea1780731777235df19180b','applied',1798713037182209,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','made','0663eb83a23ea6eoqvowcugmeattw665','','','create_order','469d5d3e6225328a58f5645fce8451537ff57b4badcaedf029dce0f71f28164e','applied',1798713037176486,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','noted','0663eb83a2481anz3zulrrulwgi6njkp','','','update_order','29304aa43a0b5d3abb6718ab61c0e7d0e6bba3f5ccba14a2e153229ff95ea4f7','applied',1798713037178906,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','overruled','0663eb83a284c64l67lq2wvvbmnlr5vi','','','update_order','8f598e5f69e1bdb4c003a19d8e1f995362caac83a3ee131bc02f01e8dfe28a05','rejected',1798713037194438,1798713037197322,4102444800000000,'bob','{"permissions":["mcp:write"],"records":[{"resource":"order","ability":"update","key":[{"name":"id","from":2}],"shown":[{"name":"id","from":2},{"name":"number","from":"B"},{"name":"state","from":"open"},{"name":"note","from":"second"},{"name":"version","from":2}],"changed":[{"name":"state","from":"open","to":"paid"}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca"}]}','ann',1798713037196735,'',473,'7'),
  ('tester','raised','0663eb83a26c8dhqtmkaar24kgjawx3u','','','update_line','a5de09f1f50f3a9d6807bb91de5800c93e7fb0d365e7b4124a767dd9f02b477c','applied',1798713037188237,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','relinked','0663eb83a24ce5enfxn5q2g4lkng62jx','','','update_order','daeb09e597fdeff668f7626e942ff8027a038c0b689a08b5889505908e3263e9','applied',1798713037180133,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','renamed','0663eb83a27189j7zrcux7rzisxltiao','','','update_line','1fdf0ab2590f801fa1bfdf403f70d290697b54b62215403d136f36cc0b085dab','applied',1798713037189513,0,0,'','{"permissions":["mcp:write"]}','',0,'',29,''),
  ('tester','undo','0663eb83a27e7b2j7gmnf4o6dxcwxwkr','','','undo_change','ec5265558829bfbdffdcca6a9fdb2fa2ad15e3345b0d7e1b91779201036edd5b','applied',1798713037192827,0,0,'','{"permissions":["mcp:write"],"inputs":[{"name":"change","to":"0663eb83a27882e2s3ntwi6smttjt6qd"}]}','',0,'',98,'7'),
  ('tester','undone','0663eb83a27882e2s3ntwi6smttjt6qd','','','update_order','ac5618a46bb15438debb295d4152d30476c4e205a8943f2095faf46607262ec4','applied',1798713037191298,0,0,'','{"permissions":["mcp:write"]}','',0,'0663eb83a27e7b2j7gmnf4o6dxcwxwkr',29,'7'),
  ('tester','waiting','0663eb83a28259rjg42stz2ctvvprphx','','','update_order','c4ad535047f01e1bffb0ea912bfa25dd069541102d55194155306aaf664920bf','needs_approval',1798713037193817,0,4102444800000000,'','{"permissions":["mcp:write"],"records":[{"resource":"order","ability":"update","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"number","from":"A"},{"name":"state","from":"open"},{"name":"note","from":null},{"name":"version","from":2}],"changed":[{"name":"state","from":"open","to":"paid"}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca"}]}','',0,'',469,'7');
INSERT INTO agentkit_change_records (change_id, ordinal, made_at, resource, record_key, detail, copies) VALUES
  ('0663eb83a23ea6eoqvowcugmeattw665',0,1798713037176486,'order','id=1','{"resource":"order","ability":"create","key":[{"name":"id","from":1}],"changed":[{"name":"id","to":1},{"name":"number","to":"A"},{"name":"state","to":"open"},{"name":"version","to":0}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}]}',''),
  ('0663eb83a23ea6eoqvowcugmeattw665',1,1798713037176486,'line','id=1','{"resource":"line","ability":"create","key":[{"name":"id","from":1}],"changed":[{"name":"id","to":1},{"name":"order_id","to":1},{"name":"sku","to":"x"},{"name":"amount","to":2}],"identity":"a5958fd8ae6828532b873caf98bb04128d4d6edcb98803f6fae7b0861b3b4f46","scope":"b3805bb3ff5be903de4d7784fe3c6ba4f3aa172c61b2bdaec16268cd6b9b24bf"}',''),
  ('0663eb83a23ea6eoqvowcugmeattw665',2,1798713037176486,'line','id=2','{"resource":"line","ability":"create","key":[{"name":"id","from":2}],"changed":[{"name":"id","to":2},{"name":"order_id","to":1},{"name":"sku","to":"y"},{"name":"amount","to":3}],"identity":"736a02fbb1ab1b2d6a31b8da273d554d1ff3c13f792e693191b1ffbd4380199a","scope":"b3805bb3ff5be903de4d7784fe3c6ba4f3aa172c61b2bdaec16268cd6b9b24bf"}',''),
  ('0663eb83a23ea6eoqvowcugmeattw665',3,1798713037176486,'order','id=2','{"resource":"order","ability":"create","key":[{"name":"id","from":2}],"changed":[{"name":"id","to":2},{"name":"number","to":"B"},{"name":"state","to":"open"},{"name":"version","to":0}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}]}',''),
  ('0663eb83a23ea6eoqvowcugmeattw665',4,1798713037176486,'order','id=3','{"resource":"order","ability":"create","key":[{"name":"id","from":3}],"changed":[{"name":"id","to":3},{"name":"number","to":"C"},{"name":"state","to":"open"},{"name":"version","to":0}],"identity":"619dc61f03aa5b43a970da2c66851ad9eb0f0c6a8687168e80ad34420a16561c","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}]}',''),
  ('0663eb83a2481anz3zulrrulwgi6njkp',0,1798713037178906,'order','id=2','{"resource":"order","ability":"update","key":[{"name":"id","from":2}],"changed":[{"name":"note","from":null,"to":"first \"é\\"},{"name":"version","from":0,"to":1}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca","copied":true}','{"named":["note"],"was":{"note":""},"wrote":{"note":"text:\"tfirst \\\"é\\\\\""},"read":{"note":""}}'),
  ('0663eb83a24ce5enfxn5q2g4lkng62jx',0,1798713037180133,'order','id=2','{"resource":"order","ability":"update","key":[{"name":"id","from":2}],"changed":[{"name":"note","from":"first \"é\\","to":"second"},{"name":"version","from":1,"to":2}],"identity":"a74ceea70e2d4bc9dbb29242d63aeede4bc3f122eedaad6db541ae6a06028022","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca","links":[{"relation":"tags","added":true,"target":{"resource":"tag","key":[{"name":"id","from":2}],"shown":[{"name":"id","from":2},{"name":"name","from":"rush"}],"identity":"fa55a5656bcc12cff4de65c3fb1d2c6e96687a272eadbe63644aebf2aff354d8"}},{"relation":"tags","target":{"resource":"tag","key":[{"name":"id","from":1}],"shown":[{"name":"id","from":1},{"name":"name","from":"gift"}],"identity":"d77ceb0768e5270bb68ca399add3667b41ccc170efcbde4aa7af40974848b259"}}],"copied":true}','{"named":["note"],"was":{"note":"text:\"tfirst \\\"é\\\\\""},"wrote":{"note":"text:\"tsecond\""},"read":{"note":"text:\"first \\\"é\\\\\""},"joins":[{},{"read":{"order_id":"int:2","tag_id":"int:1"}}]}'),
  ('0663eb83a25501y2b7kkojbm7iivj2am',0,1798713037182209,'order','id=3','{"resource":"order","ability":"delete","key":[{"name":"id","from":3}],"changed":[{"name":"id","from":3},{"name":"number","from":"C"},{"name":"state","from":"open"},{"name":"version","from":0}],"absent":true,"identity":"619dc61f03aa5b43a970da2c66851ad9eb0f0c6a8687168e80ad34420a16561c","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca","copied":true}','{"was":{"deleted_at":""},"wrote":{"deleted_at":"text:\"t2026-03-01 09:00:00+00:00\""},"read":{"deleted_at":""}}'),
  ('0663eb83a26c8dhqtmkaar24kgjawx3u',0,1798713037188237,'line','id=1','{"resource":"line","ability":"update","key":[{"name":"id","from":1}],"changed":[{"name":"amount","from":2,"to":4}],"identity":"c9e314c58428249e79d9f606cf737d672f17139b1f1ebf2cf3708e85e6c3a259","scope":"b3805bb3ff5be903de4d7784fe3c6ba4f3aa172c61b2bdaec16268cd6b9b24bf","copied":true,"found":"a5958fd8ae6828532b873caf98bb04128d4d6edcb98803f6fae7b0861b3b4f46"}','{"named":["amount"],"was":{"amount":"int:2"},"wrote":{"amount":"int:4"},"read":{"amount":"int:2"}}'),
  ('0663eb83a27189j7zrcux7rzisxltiao',0,1798713037189513,'line','id=1','{"resource":"line","ability":"update","key":[{"name":"id","from":1}],"changed":[{"name":"sku","from":"x","to":"z"}],"identity":"141930a4d21caccbe228678ae233a7395bd949eef38766c2a4661f65dabc6320","scope":"b3805bb3ff5be903de4d7784fe3c6ba4f3aa172c61b2bdaec16268cd6b9b24bf","copied":true,"found":"c9e314c58428249e79d9f606cf737d672f17139b1f1ebf2cf3708e85e6c3a259"}','{"named":["sku"],"was":{"sku":"text:\"tx\""},"wrote":{"sku":"text:\"tz\""},"read":{"sku":"text:\"x\""}}'),
  ('0663eb83a27882e2s3ntwi6smttjt6qd',0,1798713037191298,'order','id=1','{"resource":"order","ability":"update","key":[{"name":"id","from":1}],"changed":[{"name":"note","from":null,"to":"wrong"},{"name":"version","from":0,"to":1}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca","copied":true}','{"named":["note"],"was":{"note":""},"wrote":{"note":"text:\"twrong\""},"read":{"note":""}}'),
  ('0663eb83a27e7b2j7gmnf4o6dxcwxwkr',0,1798713037192827,'order','id=1','{"resource":"order","ability":"undo","key":[{"name":"id","from":1}],"changed":[{"name":"note","from":"wrong","to":null},{"name":"version","from":1,"to":2}],"identity":"69b8ffd1bf26212c4e35e9cd8c419a7b49ad90e77f8d906bd10dac91e350b163","scope":"ffe85a9bc84b385c0e0c6cb306e02350e16b359d3952bc5b7951521e1591b7ca"}','');
