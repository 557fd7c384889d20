#include "publish/publisher.h"

namespace tailrace {
namespace {

class SinkAsFile final : public NewFile {
 public:
  explicit SinkAsFile(std::shared_ptr<Sink> sink) : sink_(std::move(sink)) {}

  void write(ByteSpan bytes) override { sink_->write(bytes); }
  void commit() override {}

 private:
  std::shared_ptr<Sink> sink_;
};

class FilePublisher final : public Publisher {
 public:
  FilePublisher(std::unique_ptr<NewFile> file, CheckInput check_input, const Field& schema,
                const MakeFileOutput& make_output, Scheduler& scheduler)
      : file_(std::move(file)), check_input_(std::move(check_input)), output_(make_output(schema, file_, scheduler)) {}

  void read_from(const InputFiles& input) override { check_input_(input); }
  void write(Batch batch) override { output_->write(std::move(batch)); }
  void flush() override { output_->flush(); }

  void finish() override {
    output_->finish();
    file_.commit();
  }

  uint64_t buffered_bytes() const override { return output_->buffered_bytes(); }
  uint64_t bytes_written() const override { return file_.bytes(); }

 private:
  CountedFile file_;
  CheckInput check_input_;
  std::unique_ptr<Output> output_;
};

}  // namespace

std::unique_ptr<NewFile> as_new_file(std::shared_ptr<Sink> sink) {
  return std::make_unique<SinkAsFile>(std::move(sink));
}

std::unique_ptr<Publisher> file_publisher(std::unique_ptr<NewFile> file, CheckInput check_input, const Field& schema,
                                          const MakeFileOutput& make_output, Scheduler& scheduler) {
  return std::make_unique<FilePublisher>(std::move(file), std::move(check_input), schema, make_output, scheduler);
}

}  // namespace tailrace
