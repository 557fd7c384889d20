# For DuckDB's own build: cmake -S DUCKDB -B build -DDUCKDB_EXTENSION_CONFIGS=THIS_FILE
duckdb_extension_load(tailrace SOURCE_DIR ${CMAKE_CURRENT_LIST_DIR})
