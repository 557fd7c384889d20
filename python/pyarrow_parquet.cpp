// The native half of the adapter to pyarrow's Parquet reader; tailrace/_parquet.py is the other.
#include "python/pyarrow_parquet.h"

#include <exception>

#include "python/capsules.h"

namespace tailrace::python {
namespace {

/// What pyarrow reads from. It would reword what a read threw, so that is kept here.
struct ParquetBytes {
  FileBytes bytes;
  std::exception_ptr failure;

  nb::bytes read(uint64_t offset, uint64_t length) {
    nb::bytes data(nullptr, length);
    try {
      const std::span destination(static_cast<std::byte*>(const_cast<void*>(data.data())), length);
      const NativeWork work;
      bytes.read_into(offset, destination);
    } catch (...) {
      failure = std::current_exception();
      throw;
    }
    return data;
  }
};

template <class Struct>
void move_out(nb::handle capsule, Struct* out) {
  CHandle<Struct>(from_capsule<Struct>(nb::cast<nb::capsule>(capsule))).move_to(out);
}

class PyarrowParquetReader final : public ParquetReader {
 public:
  PyarrowParquetReader(const FileBytes& bytes, TimeUnit int96_unit)
      : bytes_(std::make_shared<ParquetBytes>(ParquetBytes{bytes})) {
    const char* unit = int96_unit == TimeUnit::kNano ? "ns" : int96_unit == TimeUnit::kMicro ? "us" : "ms";
    reader_ = call([&] {
      const auto read = [bytes = bytes_](uint64_t offset, uint64_t length) { return bytes->read(offset, length); };
      const nb::object open = nb::module_::import_("tailrace._parquet").attr("Reader");
      return share(open(nb::cpp_function(read), bytes.size(), unit, kBufferBytes));
    });
  }

  void export_schema(ArrowSchema* out) override {
    call([&] { move_out(reader_->attr("schema")(), out); });
  }

  std::vector<ParquetRowGroup> row_groups() override {
    std::vector<ParquetRowGroup> groups;
    call([&] {
      for (const nb::handle group : reader_->attr("row_groups")()) {
        groups.push_back({.rows = static_cast<uint64_t>(nb::cast<int64_t>(group[0])),
                          .bytes = static_cast<uint64_t>(nb::cast<int64_t>(group[1]))});
      }
    });
    return groups;
  }

  bool has_int96() override {
    return call([&] { return nb::cast<bool>(reader_->attr("has_int96")()); });
  }

  void start(size_t row_group, std::span<const uint32_t> columns, uint64_t batch_rows) override {
    call([&] {
      nb::list indices;
      for (const uint32_t column : columns) indices.append(column);
      reader_->attr("start")(row_group, indices, batch_rows);
    });
  }

  bool next(ArrowSchema* schema, ArrowArray* batch) override {
    return call([&] {
      const nb::object capsules = reader_->attr("next")();
      if (capsules.is_none()) return false;
      move_out(capsules[0], schema);
      move_out(capsules[1], batch);
      return true;
    });
  }

 private:
  /// Runs `action` under the GIL, and gives pyarrow's failures the codes that the native command gives them.
  template <class Action>
  std::invoke_result_t<Action> call(const Action& action) const {
    return call_python("reading Parquet", [&] {
      try {
        return action();
      } catch (const nb::python_error& error) {
        if (bytes_->failure) std::rethrow_exception(bytes_->failure);
        const bool is_unsupported = error.matches(PyExc_NotImplementedError) || error.matches(PyExc_ImportError);
        if (!is_unsupported && !error.matches(PyExc_ValueError) && !error.matches(PyExc_OSError)) throw;
        fail_parquet(is_unsupported ? ErrorCode::kUnsupported : ErrorCode::kCorrupt, nb::str(error.value()).c_str());
      }
    });
  }

  std::shared_ptr<ParquetBytes> bytes_;
  SharedObject reader_;
};

}  // namespace

std::unique_ptr<ParquetReader> open_pyarrow_parquet(const FileBytes& bytes, TimeUnit int96_unit) {
  return std::make_unique<PyarrowParquetReader>(bytes, int96_unit);
}

}  // namespace tailrace::python
