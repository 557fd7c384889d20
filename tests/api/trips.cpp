#include "api/trips.h"

#include <unistd.h>

#include <cstdlib>

#include "arrow/c_array.h"
#include "arrow/c_schema.h"
#include "base/error.h"

namespace tailrace::testing {
namespace {

Field schema() {
  const TypePtr integer = number_type(NumberType::kI64);
  return make_schema({{"id", integer}, {"city", utf8_type(true)}, {"noise", integer}});
}

template <class T>
Buffer buffer_of(const std::vector<T>& values) {
  return Buffer::copy_of(std::as_bytes(std::span(values)));
}

Column cities(int64_t begin, int64_t end) {
  constexpr std::string_view kCities[] = {"Oslo", "Bern", ""};
  Column column{.size = static_cast<uint64_t>(end - begin)};
  std::vector<uint8_t> validity(ceil_div(column.size, 8));
  std::vector<int32_t> offsets = {0};
  std::string text;
  for (uint64_t i = 0; i < column.size; ++i) {
    const std::string_view city = kCities[(begin + i) % 3];
    text += city;
    offsets.push_back(static_cast<int32_t>(text.size()));
    validity[i / 8] |= static_cast<int>(!city.empty()) << (i % 8);
    column.null_count += city.empty();
  }
  if (column.null_count != 0) column.validity = buffer_of(validity);
  column.offsets = buffer_of(offsets);
  column.data = {Buffer::copy_of(bytes_of(text))};
  return column;
}

int64_t noise_of(uint64_t row) {
  const uint64_t mixed = row * 0x9e3779b97f4a7c15;
  return static_cast<int64_t>((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9);
}

}  // namespace

CHandle<ArrowSchema> trips_schema() {
  CHandle<ArrowSchema> out;
  export_schema(schema(), out.get());
  return out;
}

CHandle<ArrowArray> trips_batch(int64_t begin, int64_t end) {
  const std::vector<int64_t> ids = numbers(begin, end);
  std::vector<int64_t> noise = ids;
  for (int64_t& value : noise) value = noise_of(value);
  const auto integers = [](const std::vector<int64_t>& values) {
    return Column{.size = values.size(), .values = buffer_of(values)};
  };
  CHandle<ArrowArray> out;
  const Column table{.size = ids.size(), .children = {integers(ids), cities(begin, end), integers(noise)}};
  export_array(table, schema(), out.get());
  return out;
}

std::string written_trips(std::string_view format, int64_t rows, const Options& options) {
  const auto sink = std::make_shared<StringSink>();
  Writer writer(sink, *trips_schema(), format, options);
  writer.append(trips_batch(0, rows).get());
  writer.finish();
  return sink->bytes;
}

const std::string& trips_vortex() {
  static const std::string bytes = written_trips("vortex", kTripRows);
  return bytes;
}

std::vector<int64_t> values_of(const ArrowArray& batch, size_t column) {
  const ArrowArray& child = *batch.children[column];
  const int64_t* first = static_cast<const int64_t*>(child.buffers[1]) + child.offset + batch.offset;
  return {first, first + batch.length};
}

std::vector<int64_t> values_of(Reader reader, size_t column) {
  std::vector<int64_t> all;
  for (ArrowArray batch; reader.next(&batch); batch.release(&batch)) {
    const std::vector<int64_t> more = values_of(batch, column);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

std::vector<int64_t> numbers(int64_t begin, int64_t end, int64_t step) {
  std::vector<int64_t> all;
  for (int64_t value = begin; value < end; value += step) all.push_back(value);
  return all;
}

void StringSource::read(std::span<const Range> ranges) const {
  if (on_read) on_read();
  for (const auto& [offset, destination] : ranges) {
    bytes_read += bytes_.copy(reinterpret_cast<char*>(destination.data()), destination.size(), offset);
    ++requests;
  }
}

void StringSink::write(std::span<const std::byte> more) {
  if (on_write) on_write();
  bytes += text_of(more);
}

File open_string(std::string bytes, const Options& options) {
  return File::open(std::make_shared<StringSource>(std::move(bytes)), options);
}

std::string written(const Scan& scan, std::string_view format, const Options& options, const Context& context) {
  CHandle<ArrowSchema> scanned;
  scan.export_schema(scanned.get());
  const auto sink = std::make_shared<StringSink>();
  Writer writer(sink, *scanned, format, options, context);
  writer.append(scan);
  writer.finish();
  return sink->bytes;
}

Folder::Folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "tailrace-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail_system("create", pattern);
  path_ = pattern;
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> all;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) all.push_back(entry.path().filename());
  return all;
}

}  // namespace tailrace::testing
