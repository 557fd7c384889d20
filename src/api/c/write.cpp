// Writers and conversion in the C API.
#include "api/write.h"

#include "api/access.h"
#include "api/c/handles.h"
#include "arrow/c_handle.h"
#include "arrow/ipc_input.h"
#include "base/sinks.h"

using namespace tailrace;
using namespace tailrace::c;

tailrace_error* tailrace_writer_open(const char* path, const ArrowSchema* schema, const char* format,
                                     const tailrace_option* options, const tailrace_context* context,
                                     tailrace_writer** out) {
  return guarded([&] {
    give(out, Writer(required(path, "path"), *required(schema, "schema"), format ? format : "", read_options(options),
                     context_of(context)));
  });
}

tailrace_error* tailrace_writer_open_in(const tailrace_file_system* file_system, const char* path,
                                        const ArrowSchema* schema, const char* format, const tailrace_option* options,
                                        const tailrace_context* context, tailrace_writer** out) {
  return guarded([&] {
    give(out, Writer(required(file_system, "file_system")->file_system, required(path, "path"),
                     *required(schema, "schema"), format ? format : "", read_options(options), context_of(context)));
  });
}

tailrace_error* tailrace_writer_open_sink(const tailrace_sink* sink, const ArrowSchema* schema, const char* format,
                                          const tailrace_option* options, const tailrace_context* context,
                                          tailrace_writer** out) {
  return guarded([&] {
    const std::shared_ptr<Sink> taken = host_sink(sink);
    give(out, Writer(taken, *required(schema, "schema"), required(format, "format"), read_options(options),
                     context_of(context)));
  });
}

tailrace_error* tailrace_writer_append(tailrace_writer* writer, ArrowArray* batch) {
  return guarded([&] {
    CHandle<ArrowArray> taken(required(batch, "batch"));
    required(writer, "writer")->writer.append(taken.get());
  });
}

tailrace_error* tailrace_writer_append_scan(tailrace_writer* writer, const tailrace_scan* scan) {
  return guarded([&] { required(writer, "writer")->writer.append(required(scan, "scan")->scan); });
}

tailrace_error* tailrace_writer_flush(tailrace_writer* writer) {
  return guarded([&] { required(writer, "writer")->writer.flush(); });
}

uint64_t tailrace_writer_buffered_bytes(const tailrace_writer* writer) { return writer->writer.buffered_bytes(); }

tailrace_error* tailrace_writer_finish(tailrace_writer* writer, tailrace_summary* out) {
  return guarded([&] {
    if (out != nullptr) common_bytes(out->struct_size, sizeof *out);  // So that no failure follows the commit.
    const Summary summary = required(writer, "writer")->writer.finish();
    if (out != nullptr) write_sized({.rows = summary.rows, .bytes = summary.bytes}, out);
  });
}

void tailrace_writer_free(tailrace_writer* writer) { delete writer; }

tailrace_error* tailrace_convert(const void* ipc, size_t size, const char* format, const tailrace_option* options,
                                 const tailrace_context* context, tailrace_buffer** out) {
  return guarded([&] {
    const Context query = context_of(context);
    const Buffer borrowed({static_cast<const std::byte*>(required(ipc, "ipc")), size}, nullptr);
    const File file = Access::make(File::State{.input = open_ipc(FileBytes(borrowed, "the Arrow IPC buffer"))});
    const auto sink = std::make_shared<MemorySink>();
    write_scan(file.scan({}, query), {.sink = sink}, required(format, "format"), read_options(options), query);
    give(out, sink->finish());
  });
}

const void* tailrace_buffer_data(const tailrace_buffer* buffer) { return buffer->bytes.data(); }
size_t tailrace_buffer_size(const tailrace_buffer* buffer) { return buffer->bytes.size(); }
void tailrace_buffer_free(tailrace_buffer* buffer) { delete buffer; }
