/* The C API. It has the nouns of the C++ API, whose headers say more about each, and it keeps binary compatibility.
 *
 * - A call that can fail returns null on success, and otherwise an error that the caller frees. Its `out` is then left
 *   alone. No call aborts or lets an exception through.
 * - Each handle has a function that frees it, which also takes null. Handles may be freed in any order. Readers and
 *   writers are used by one thread at a time, and all other handles by any number at once.
 * - A struct starts with its size, and zero means the default: `tailrace_sink sink = {sizeof sink};`.
 * - Text is UTF-8 that ends with a zero. Arguments are copied, so they need not outlive the call.
 * - A callback returns 0 on success. Any other number fails the call, and is its error's host code.
 * - `release`, if present, is called once, on any thread, when `user` is no longer needed. That holds also if the call
 *   that it was given to fails, unless the struct's size is wrong.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tailrace/arrow_abi.h"
#include "tailrace/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tailrace_error tailrace_error;
typedef struct tailrace_context tailrace_context;
typedef struct tailrace_file_system tailrace_file_system;
typedef struct tailrace_reply tailrace_reply;
typedef struct tailrace_expr tailrace_expr;
typedef struct tailrace_file tailrace_file;
typedef struct tailrace_scan tailrace_scan;
typedef struct tailrace_run tailrace_run;
typedef struct tailrace_reader tailrace_reader;
typedef struct tailrace_writer tailrace_writer;
typedef struct tailrace_buffer tailrace_buffer;

/* The release, such as "0.1.0". */
TAILRACE_API const char* tailrace_version(void);

/* Errors */

enum {
  TAILRACE_CORRUPT = 1,
  TAILRACE_UNSUPPORTED,
  TAILRACE_INVALID_ARGUMENT,
  TAILRACE_IO,
  TAILRACE_LIMIT,
  TAILRACE_CANCELLED
};

TAILRACE_API int tailrace_error_code(const tailrace_error* error);
/* Lives as long as the error. */
TAILRACE_API const char* tailrace_error_message(const tailrace_error* error);
/* What a callback returned, if that was the failure, and otherwise 0. */
TAILRACE_API int tailrace_error_host_code(const tailrace_error* error);
TAILRACE_API void tailrace_error_free(tailrace_error* error);

/* What the host brings */

/* Options are an array that ends with a null name, or a null pointer for none. options.h tells how they are spelt. */
typedef struct tailrace_option {
  const char* name;
  const char* value;
} tailrace_option;

typedef struct tailrace_range {
  uint64_t offset;
  size_t length;
  void* destination;
} tailrace_range;

typedef struct tailrace_source {
  size_t struct_size;
  void* user;
  void (*release)(void* user);
  uint64_t size;
  /* Fills every destination. Called from many threads at once. */
  int (*read)(void* user, const tailrace_range* ranges, size_t count);
  /* Unwanted bytes that are worth reading to save a request, and the size at which merging stops. */
  uint64_t max_gap;
  uint64_t max_bytes;
  /* Optional. As `read`, but it returns at once, and `ranges` ends with the call. Unless it fails, the host calls
   * `done(request, code)` exactly once, on any thread, after its last write to a destination. `release` may be called
   * within `done`. */
  int (*start_read)(void* user, const tailrace_range* ranges, size_t count, void (*done)(void* request, int code),
                    void* request);
  /* With `start_read`: about how many ranges a scan keeps in flight. The default is 100. */
  uint64_t max_open_requests;
} tailrace_source;

typedef struct tailrace_sink {
  size_t struct_size;
  void* user;
  void (*release)(void* user);
  /* Appends all of the bytes. Called on the thread that uses the writer. */
  int (*write)(void* user, const void* bytes, size_t size);
  /* Only for a file system's `create`. Gives the file its name. A release without it aborts the file. */
  int (*commit)(void* user);
} tailrace_sink;

typedef struct tailrace_file_info {
  size_t struct_size;
  const char* path;
  uint64_t size;
  /* Differs once the file has other contents, as an ETag does. Null if unknown. */
  const char* version;
  uint64_t is_folder;
} tailrace_file_info;

/* file_system.h says what each must do. They are called from many threads at once, and answer through `reply`, which
 * ends with the call. `info`, `list` and `open` are required. */
typedef struct tailrace_file_system_callbacks {
  size_t struct_size;
  void* user;
  void (*release)(void* user);
  /* These three reply with a tailrace_file_info for each thing that they find. */
  int (*info)(void* user, const char* path, tailrace_reply* reply);
  int (*list)(void* user, const char* folder, tailrace_reply* reply);
  int (*list_recursively)(void* user, const char* folder, tailrace_reply* reply);
  /* Replies with a source. */
  int (*open)(void* user, const tailrace_file_info* file, tailrace_reply* reply);
  /* Replies with a sink that has `commit`. */
  int (*create)(void* user, const char* path, tailrace_reply* reply);
  int (*remove)(void* user, const char* path);
  int (*make_folders)(void* user, const char* folder);
} tailrace_file_system_callbacks;

/* A wrong reply fails the call that asked for it. */
TAILRACE_API void tailrace_reply_info(tailrace_reply* reply, const tailrace_file_info* info);
TAILRACE_API void tailrace_reply_source(tailrace_reply* reply, const tailrace_source* source);
TAILRACE_API void tailrace_reply_sink(tailrace_reply* reply, const tailrace_sink* sink);

/* Its `user` is released after that of every source and sink that it gave. */
TAILRACE_API tailrace_error* tailrace_file_system_new(const tailrace_file_system_callbacks* callbacks,
                                                      tailrace_file_system** out);
TAILRACE_API void tailrace_file_system_free(tailrace_file_system* file_system);

enum { TAILRACE_PROGRESS_FILES = 1, TAILRACE_PROGRESS_BYTES, TAILRACE_PROGRESS_ROWS };

typedef struct tailrace_progress {
  size_t struct_size;
  /* Opening a table counts its files or the bytes of its text, and a scan the rows that it has passed, kept or not. */
  uint64_t unit;
  uint64_t done;
  /* -1 if unknown. */
  int64_t total;
} tailrace_progress;

typedef struct tailrace_context_options {
  size_t struct_size;
  void* user;
  void (*release)(void* user);
  /* Both or neither. `allocate` returns memory aligned to 64, or null to refuse. Called from many threads at once. */
  void* (*allocate)(void* user, size_t size);
  void (*deallocate)(void* user, void* data, size_t size);
  /* Hands a task to the host's pool, which calls `run(task)` exactly once, on any thread and however late. */
  void (*submit)(void* user, void (*run)(void* task), void* task);
  /* How many threads work at once, the caller's included. Without `submit`, more than one starts threads. */
  uint64_t threads;
  uint64_t memory_limit;
  /* `on_warning` is told of input that was passed over. A query calls these two on one thread at a time. */
  int (*on_warning)(void* user, const char* message);
  int (*on_progress)(void* user, const tailrace_progress* progress);
} tailrace_context_options;

/* Wherever a context is taken, null means the default, which starts no thread. */
TAILRACE_API tailrace_error* tailrace_context_new(const tailrace_context_options* options, tailrace_context** out);
/* Makes all work under the context fail with TAILRACE_CANCELLED, now and from now on. */
TAILRACE_API void tailrace_context_cancel(tailrace_context* context);
TAILRACE_API void tailrace_context_free(tailrace_context* context);

/* Filters */

/* Values are given as a struct array of one row, which is read and not moved. */
typedef struct tailrace_row {
  const struct ArrowSchema* schema;
  const struct ArrowArray* array;
} tailrace_row;

/* Each `?` of `sql` takes the next column of `params`, which may be null. */
TAILRACE_API tailrace_error* tailrace_expr_parse(const char* sql, const tailrace_row* params, tailrace_expr** out);
TAILRACE_API void tailrace_expr_free(tailrace_expr* expr);

/* Files */

typedef struct tailrace_statistics {
  size_t struct_size;
  /* -1 if unknown. */
  int64_t null_count;
  int64_t nan_count;
  /* Two rows of the column's type: a lower and an upper bound, each null if unknown. The caller releases both. */
  struct ArrowSchema bounds_schema;
  struct ArrowArray bounds;
  /* Not 0 if the bound is known to occur. */
  uint64_t min_is_exact;
  uint64_t max_is_exact;
} tailrace_statistics;

typedef struct tailrace_open_options {
  size_t struct_size;
  /* Files, folders and globs, in a list that ends with a null pointer. Either this or `source` is given. */
  const char* const* paths;
  /* Where the paths are. Null means this machine's disks. */
  const tailrace_file_system* file_system;
  const tailrace_source* source;
  /* If present, the table has just these columns and types, and no path is opened before a scan needs it. */
  const struct ArrowSchema* schema;
  const tailrace_option* options;
} tailrace_open_options;

typedef struct tailrace_part {
  size_t struct_size;
  /* Its rows, in the whole table's schema. The caller frees it. */
  tailrace_file* file;
  /* Lives as long as the table that the part was taken from. */
  const char* path;
  /* -1 for a stream. */
  int64_t bytes;
  /* One row of the columns that its key=value folders give. The caller releases both. */
  struct ArrowSchema keys_schema;
  struct ArrowArray keys;
} tailrace_part;

TAILRACE_API tailrace_error* tailrace_file_open(const char* path, const tailrace_option* options, tailrace_file** out);
TAILRACE_API tailrace_error* tailrace_file_open_source(const tailrace_source* source, const tailrace_option* options,
                                                       tailrace_file** out);
TAILRACE_API tailrace_error* tailrace_file_open_with(const tailrace_open_options* options,
                                                     const tailrace_context* context, tailrace_file** out);
/* Moves `stream`, also on failure. The file can be read once. */
TAILRACE_API tailrace_error* tailrace_file_open_stream(struct ArrowArrayStream* stream, tailrace_file** out);
TAILRACE_API tailrace_error* tailrace_file_schema(const tailrace_file* file, struct ArrowSchema* out);
/* -1 where only a scan could tell. */
TAILRACE_API int64_t tailrace_file_num_rows(const tailrace_file* file);
TAILRACE_API tailrace_error* tailrace_file_statistics(const tailrace_file* file, const char* column,
                                                      tailrace_statistics* out);
/* Reads the rows with these numbers, in this order and with any repeats, into a stream that the caller releases.
 * `columns` ends with a null pointer, and no list means all of them. */
TAILRACE_API tailrace_error* tailrace_file_take(const tailrace_file* file, const uint64_t* rows, size_t row_count,
                                                const char* const* columns, const tailrace_context* context,
                                                struct ArrowArrayStream* out);
/* A table has a part for each of its files. Taking one opens nothing. */
TAILRACE_API size_t tailrace_file_part_count(const tailrace_file* file);
TAILRACE_API tailrace_error* tailrace_file_part(const tailrace_file* file, size_t index, tailrace_part* out);
TAILRACE_API void tailrace_file_free(tailrace_file* file);

/* Scans */

enum { TAILRACE_STRINGS_OFFSETS = 1, TAILRACE_STRINGS_LARGE, TAILRACE_STRINGS_VIEWS };

typedef struct tailrace_scan_options {
  size_t struct_size;
  /* Lists of names end with a null pointer. No list of columns means all of them. */
  const char* const* columns;
  const char* const* dictionaries;
  const tailrace_expr* where;
  const tailrace_expr* prune;
  /* In strictly ascending order. A null `rows` means all of them. */
  const uint64_t* rows;
  size_t row_count;
  const uint64_t* deleted_rows;
  size_t deleted_row_count;
  /* Two numbers: the first row, and the one after the last. */
  const uint64_t* row_range;
  /* A pointer, since 0 is a limit too. */
  const uint64_t* limit;
  const char* row_index_column;
  /* Each of its columns replaces the nulls of the result's column of that name. */
  const tailrace_row* fill_null;
  /* The layouts that the consumer wants, as in Scan::with_layouts(). */
  const struct ArrowSchema* requested_schema;
  uint64_t strings;
  uint64_t batch_rows;
  /* Any of a scan's options as text, such as {"offset", "10"}, {"exclude", "id"} or {"rename.OLD", "NEW"}. They add to
   * the members above. */
  const tailrace_option* options;
} tailrace_scan_options;

typedef struct tailrace_split {
  uint64_t begin;
  uint64_t end;
} tailrace_split;

typedef struct tailrace_metrics {
  size_t struct_size;
  uint64_t bytes_read;
  uint64_t read_requests;
  uint64_t splits_read;
  uint64_t splits_pruned;
  uint64_t segments_decoded;
  uint64_t peak_bytes;
} tailrace_metrics;

/* `options` may be null. */
TAILRACE_API tailrace_error* tailrace_file_scan(const tailrace_file* file, const tailrace_scan_options* options,
                                                const tailrace_context* context, tailrace_scan** out);
TAILRACE_API tailrace_error* tailrace_scan_schema(const tailrace_scan* scan, struct ArrowSchema* out);
TAILRACE_API tailrace_error* tailrace_scan_count(const tailrace_scan* scan, uint64_t* out);
/* The array lives as long as the scan. */
TAILRACE_API tailrace_error* tailrace_scan_splits(const tailrace_scan* scan, const tailrace_split** out, size_t* count);
TAILRACE_API tailrace_error* tailrace_scan_metrics(const tailrace_scan* scan, tailrace_metrics* out);
/* Reads one split on the calling thread or, if `split` is null, everything on the context's threads. */
TAILRACE_API tailrace_error* tailrace_scan_read(const tailrace_scan* scan, const tailrace_split* split,
                                                tailrace_reader** out);
/* Starts a run, whose splits the host's threads claim in turn. They share one memory limit and one read-ahead. */
TAILRACE_API tailrace_error* tailrace_scan_start(const tailrace_scan* scan, tailrace_run** out);
TAILRACE_API void tailrace_scan_free(tailrace_scan* scan);

/* Gives a reader of the next split, or null at the end. `index` may be null, and counts up from 0 in the rows' order.
 */
TAILRACE_API tailrace_error* tailrace_run_claim(const tailrace_run* run, uint64_t* index, tailrace_reader** out);
/* From now on, also skips the rows that statistics rule out for `condition`, which replaces any earlier one. */
TAILRACE_API tailrace_error* tailrace_run_prune(const tailrace_run* run, const tailrace_expr* condition);
TAILRACE_API tailrace_error* tailrace_run_progress(const tailrace_run* run, tailrace_progress* out);
TAILRACE_API void tailrace_run_free(tailrace_run* run);

/* At the end, `out->release` is null. Otherwise the caller releases the batch. */
TAILRACE_API tailrace_error* tailrace_reader_next(tailrace_reader* reader, struct ArrowArray* out);
/* Turns the reader into a stream, and frees it, also on failure. */
TAILRACE_API tailrace_error* tailrace_reader_export(tailrace_reader* reader, struct ArrowArrayStream* out);
TAILRACE_API void tailrace_reader_free(tailrace_reader* reader);

/* Writers */

typedef struct tailrace_summary {
  size_t struct_size;
  uint64_t rows;
  uint64_t bytes;
} tailrace_summary;

/* A null `format` is taken from the extension. The file appears only when the writer finishes. */
TAILRACE_API tailrace_error* tailrace_writer_open(const char* path, const struct ArrowSchema* schema,
                                                  const char* format, const tailrace_option* options,
                                                  const tailrace_context* context, tailrace_writer** out);
/* The same for a path in `file_system`, which may be freed before the writer. */
TAILRACE_API tailrace_error* tailrace_writer_open_in(const tailrace_file_system* file_system, const char* path,
                                                     const struct ArrowSchema* schema, const char* format,
                                                     const tailrace_option* options, const tailrace_context* context,
                                                     tailrace_writer** out);
TAILRACE_API tailrace_error* tailrace_writer_open_sink(const tailrace_sink* sink, const struct ArrowSchema* schema,
                                                       const char* format, const tailrace_option* options,
                                                       const tailrace_context* context, tailrace_writer** out);
/* Moves `batch`, also on failure. */
TAILRACE_API tailrace_error* tailrace_writer_append(tailrace_writer* writer, struct ArrowArray* batch);
TAILRACE_API tailrace_error* tailrace_writer_append_scan(tailrace_writer* writer, const tailrace_scan* scan);
TAILRACE_API tailrace_error* tailrace_writer_flush(tailrace_writer* writer);
TAILRACE_API uint64_t tailrace_writer_buffered_bytes(const tailrace_writer* writer);
/* `out` may be null. The writer must still be freed. */
TAILRACE_API tailrace_error* tailrace_writer_finish(tailrace_writer* writer, tailrace_summary* out);
TAILRACE_API void tailrace_writer_free(tailrace_writer* writer);

/* In one call */

/* Turns a buffer of Arrow IPC, a file or a stream, into one of `format`. The input is not copied, nor kept. */
TAILRACE_API tailrace_error* tailrace_convert(const void* ipc, size_t size, const char* format,
                                              const tailrace_option* options, const tailrace_context* context,
                                              tailrace_buffer** out);
TAILRACE_API const void* tailrace_buffer_data(const tailrace_buffer* buffer);
TAILRACE_API size_t tailrace_buffer_size(const tailrace_buffer* buffer);
TAILRACE_API void tailrace_buffer_free(tailrace_buffer* buffer);

#ifdef __cplusplus
}
#endif
