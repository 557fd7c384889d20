id > 10 AND (fare <= 12.5 OR NOT flag)
city IN ('north', 'größer', NULL) OR city IS NULL
note LIKE '%river_e%' AND note NOT LIKE 'north%'
"at" BETWEEN TIMESTAMP '1999-12-31 23:00:00+01:00' AND DATE '2000-01-15'
price NOT IN (1.25, -3, 1e2) AND small <> -4 AND runs >= 99999999999999999999
day < '1999-12-20' AND rare IS NOT NULL AND ratio != 0.5 AND id = small
NOT (NOT (same = 'it''s') AND TRUE) OR 3 < id
