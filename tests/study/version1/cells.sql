BEGIN TRANSACTION;
CREATE TABLE cells (key TEXT PRIMARY KEY, measures TEXT);
INSERT INTO "cells" VALUES('15e55c5f8f7e0df985704a16e278633e3dbfc35b209d81a6553a9a6c511b197a','{"error": 0.13333333333333333, "balanced_error": 0.15000000000000002, "seconds": 3.347999999991913e-05, "rows_kept": 1.0, "columns_kept": 1.0, "notes": ""}');
INSERT INTO "cells" VALUES('5181f88694dbe4fe870a065c5ed526406927c7a5b741246b6dc614287e8c05fa','{"error": 0.06666666666666667, "balanced_error": 0.05555555555555555, "seconds": 1.613400000000098e-05, "rows_kept": 1.0, "columns_kept": 1.0, "notes": ""}');
INSERT INTO "cells" VALUES('03ea62ad52957f87d57688edd1765e0c31a54849f8b88dadef52cbad3b58efde','{"error": 0.26666666666666666, "balanced_error": 0.35, "seconds": 0.00014225199999984284, "rows_kept": 0.13333333333333333, "columns_kept": 0.5, "notes": ""}');
INSERT INTO "cells" VALUES('9dea44ecaab06d073a5324d964e2114288323762f53883212d3967d0a428bf8c','{"error": 0.26666666666666666, "balanced_error": 0.2222222222222222, "seconds": 9.24979999998854e-05, "rows_kept": 0.13333333333333333, "columns_kept": 0.5, "notes": ""}');
COMMIT;
PRAGMA user_version = 1;
