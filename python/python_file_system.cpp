#include "python/python_file_system.h"

#include <nanobind/stl/string.h>

#include "api/threaded_file_system.h"
#include "python/python_io.h"

namespace tailrace::python {
namespace {

nb::str path_to_python(const std::string& path) {
  PyObject* decoded = PyUnicode_DecodeFSDefaultAndSize(path.data(), static_cast<Py_ssize_t>(path.size()));
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

std::string path_from_python(const nb::object& path) {
  PyObject* encoded = PyUnicode_EncodeFSDefault(path.ptr());
  if (encoded == nullptr) throw nb::python_error();
  return to_string(nb::steal<nb::bytes>(encoded));
}

FileInfo to_file_info(nb::handle info) {
  return {.path = path_from_python(info[0]),
          .size = nb::cast<uint64_t>(info[1]),
          .version = nb::cast<std::string>(info[2]),
          .is_folder = nb::cast<bool>(info[3])};
}

std::vector<FileInfo> to_file_infos(const nb::object& infos) {
  std::vector<FileInfo> found;
  for (const nb::handle info : infos) found.push_back(to_file_info(info));
  return found;
}

class PythonUpload final : public NewFile {
 public:
  PythonUpload(const nb::object& upload, const std::string& path)
      : upload_(share(upload)), sink_(python_sink(upload.attr("write"), path)), place_("cannot write " + path) {}
  PythonUpload(const PythonUpload&) = delete;
  PythonUpload& operator=(const PythonUpload&) = delete;

  ~PythonUpload() override {
    try {
      call_python(place_, [&] { upload_->attr("close")(); });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the failure that led to the abort is the one to report.
    }
  }

  void write(std::span<const std::byte> bytes) override { sink_->write(bytes); }

  void commit() override {
    call_python(place_, [&] { upload_->attr("commit")(); });
  }

 private:
  SharedObject upload_;
  std::shared_ptr<Sink> sink_;
  std::string place_;
};

/// Every call blocks.
class PythonFileSystem final : public FileSystem {
 public:
  explicit PythonFileSystem(const nb::object& store)
      : store_(share(store)),
        cost_{.max_gap = nb::cast<uint64_t>(store.attr("max_gap")),
              .max_bytes = kRequestBytes,
              .max_open_requests = kOpenRequests} {}

  std::optional<FileInfo> info(const std::string& path) const override {
    return call_python("cannot open " + path, [&]() -> std::optional<FileInfo> {
      const nb::object found = call("info", path);
      return found.is_none() ? std::nullopt : std::optional(to_file_info(found));
    });
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    return call_python("cannot list " + folder, [&] { return to_file_infos(call("list", folder)); });
  }

  std::optional<std::vector<FileInfo>> list_recursively(const std::string& folder) const override {
    return call_python("cannot list " + folder, [&]() -> std::optional<std::vector<FileInfo>> {
      const nb::object found = call("list_recursively", folder);
      return found.is_none() ? std::nullopt : std::optional(to_file_infos(found));
    });
  }

  std::shared_ptr<const Source> open(const FileInfo& file) const override {
    return call_python("cannot open " + file.path, [&] {
      return python_source(call("open", file.path, file.size, file.version), file.size, cost_, file.path);
    });
  }

  std::optional<OpenedFile> open_if_file(const std::string& path) const override {
    return call_python("cannot open " + path, [&]() -> std::optional<OpenedFile> {
      const nb::object found = call("open_if_file", path);
      if (found.is_none()) return std::nullopt;
      const FileInfo file = to_file_info(found[0]);
      return OpenedFile{file, python_source(found[1], file.size, cost_, path)};
    });
  }

  std::unique_ptr<NewFile> create(const std::string& path) override {
    return call_python("cannot write " + path,
                       [&] { return std::make_unique<PythonUpload>(call("create", path), path); });
  }

  void remove(const std::string& path) override {
    call_python("cannot remove " + path, [&] { call("remove", path); });
  }

  void make_folders(const std::string& folder) override {
    call_python("cannot create the folder " + folder, [&] { call("make_folders", folder); });
  }

 private:
  // At a usual store's 90 MB/s for a connection, a request of this size takes about twice its first byte's wait.
  static constexpr uint64_t kRequestBytes = 4 << 20;
  static constexpr unsigned kOpenRequests = 100;

  template <class... Arguments>
  nb::object call(const char* method, const std::string& path, const Arguments&... arguments) const {
    return store_->attr(method)(path_to_python(path), arguments...);
  }

  SharedObject store_;
  Source::Coalescing cost_;
};

}  // namespace

std::shared_ptr<FileSystem> to_file_system(const nb::object& store) {
  if (store.is_none()) return local_file_system();
  return with_request_threads(std::make_shared<PythonFileSystem>(store));
}

}  // namespace tailrace::python
