#include "publish/disk_commit.h"

#include <ranges>
#include <set>

#include "base/error.h"
#include "publish/file_operations.h"
#include "storage/listing.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

/// In the journal, each step is its action's letter, its path within the table, and a zero byte.
struct JournalStep {
  enum class Action : char { kAdd = 'A', kReplace = 'R', kRemove = 'D' };

  Action action;
  std::string path;
};

std::string journal_text(std::span<const JournalStep> steps) {
  std::string text;
  for (const JournalStep& step : steps)
    text.append(1, static_cast<char>(step.action)).append(step.path).append(1, '\0');
  return text;
}

std::vector<JournalStep> parse_journal(std::string_view text, const std::string& name) {
  std::vector<JournalStep> steps;
  while (!text.empty()) {
    const size_t end = text.find('\0');
    const std::string_view entry = text.substr(0, end);
    const bool is_step = end != std::string_view::npos && entry.size() > 1 && entry.find_first_of("ARD") == 0;
    // No path of a table has a name that starts with a dot, so none can lead out of it.
    if (!is_step || format("/{}", entry.substr(1)).find("/.") != std::string::npos || entry[1] == '/') {
      fail_corrupt("{} is not the journal of a commit", name);
    }
    steps.push_back({static_cast<JournalStep::Action>(entry[0]), std::string(entry.substr(1))});
    text.remove_prefix(end + 1);
  }
  return steps;
}

/// The steps of one commit, with what it takes to undo them.
class Journal {
 public:
  Journal(Disk& disk, const std::string& table)
      : disk_(disk), table_(table), real_table_(disk.resolve(table)), folder_(join_path(table, kUndoFolder)) {}

  /// Backs up the files that the steps replace or remove, and then records the steps.
  void begin(std::vector<JournalStep> steps, bool must_sync) {
    steps_ = std::move(steps);
    disk_.make_folder(folder_);
    for (size_t index = 0; index < steps_.size(); ++index) back_up(steps_[index], backup_path(index));

    const std::string draft = journal_path() + ".draft";
    disk_.append(draft, bytes_of(journal_text(steps_)));
    if (must_sync) disk_.sync({&draft, 1});
    disk_.rename(draft, journal_path());
    if (must_sync) disk_.sync(std::vector{folder_, table_});
  }

  /// Takes over the steps that a dead writer recorded, if it got that far.
  void load() {
    const std::optional<OpenedFile> file = disk_.open_if_file(journal_path());
    if (!file) return;
    std::string text(file->source->size(), '\0');
    const Source::Range all{0, std::as_writable_bytes(std::span(text))};
    file->source->read({&all, 1});
    steps_ = parse_journal(text, journal_path());
  }

  /// Puts back what the steps have changed, however far they or an earlier undo() came.
  void undo() {
    if (disk_.kind(journal_path()) != Disk::Kind::kAbsent) {
      for (size_t index = steps_.size(); index-- > 0;) undo_step(steps_[index], backup_path(index));
      sync_folders();
    }
    end(true);
  }

  /// Makes the steps durable.
  void sync_folders() {
    std::set<std::string> folders;
    for (const JournalStep& step : steps_) {
      for (std::string_view path = step.path; !path.empty();) {
        path = parent_folder(path);
        folders.insert(path.empty() ? table_ : join_path(table_, path));
      }
    }
    std::erase_if(folders, [&](const std::string& folder) { return disk_.kind(folder) != Disk::Kind::kFolder; });
    disk_.sync(std::vector(folders.begin(), folders.end()));
  }

  /// The table stays as it now is. If the backups cannot be cleared, the next writer does that.
  void end(bool must_sync) {
    disk_.remove(journal_path());
    try_to([&] {
      if (must_sync) disk_.sync({&folder_, 1});
      remove_flat_folder(disk_, folder_);
    });
  }

  /// Whether a link lies on the way to `path`, which is within the table, or is at its end.
  bool is_behind_link(std::string_view path) const {
    return disk_.resolve(join_path(table_, path)) != join_path(real_table_, path);
  }

  /// Puts the file `from` at `path`. A link must stay a link, and may lead to another device, so it gets a copy.
  void put(const std::string& from, std::string_view path) {
    if (!is_behind_link(path)) return disk_.rename(from, join_path(table_, path));
    copy_to_file(*open_existing(disk_, from), disk_, join_path(table_, path));
  }

 private:
  std::string journal_path() const { return join_path(folder_, "journal"); }
  std::string backup_path(size_t step) const { return join_path(folder_, std::to_string(step)); }

  void back_up(const JournalStep& step, const std::string& backup) {
    if (step.action == JournalStep::Action::kAdd) return;
    // Replacing a link changes its target, while removing one takes only the link.
    std::string old = join_path(table_, step.path);
    if (step.action == JournalStep::Action::kReplace) old = disk_.resolve(old);
    if (disk_.link(old, backup)) return;
    disk_.append(backup, {});
    disk_.copy_access(old, backup);
    copy_to_file(*open_existing(disk_, old), disk_, backup);
  }

  void undo_step(const JournalStep& step, const std::string& backup) {
    const std::string path = join_path(table_, step.path);
    switch (step.action) {
      case JournalStep::Action::kAdd:
        if (disk_.kind(path) == Disk::Kind::kFile) disk_.remove(path);
        break;
      case JournalStep::Action::kReplace:
        if (disk_.kind(backup) == Disk::Kind::kFile) put(backup, step.path);
        break;
      case JournalStep::Action::kRemove:
        if (disk_.kind(path) == Disk::Kind::kAbsent) put(backup, step.path);
        break;
    }
  }

  Disk& disk_;
  const std::string table_;
  const std::string real_table_;
  const std::string folder_;
  std::vector<JournalStep> steps_;
};

std::vector<JournalStep> steps_of(const Changes& changes) {
  using Action = JournalStep::Action;
  std::vector<JournalStep> steps;
  steps.reserve(changes.added.size() + changes.removed.size());
  for (const Changes::Addition& file : changes.added) {
    steps.push_back({file.replaces ? Action::kReplace : Action::kAdd, file.path});
  }
  for (const std::string& path : changes.removed) steps.push_back({Action::kRemove, path});
  return steps;
}

/// Gives the drafts their owners and modes, and makes them durable before any takes an old file's place.
void prepare_drafts(Disk& disk, const std::string& table, const Changes& changes) {
  std::vector<std::string> drafts;
  for (const Changes::Addition& file : changes.added) {
    drafts.push_back(join_path(table, file.draft.name));
    // Where locks do not work, a rival may have taken the draft for a dead writer's, and removed what it had so far.
    const std::optional<FileInfo> found = disk.info(drafts.back());
    if (!found || found->size != file.draft.bytes) {
      fail(ErrorCode::kIo, "cannot write to {}: its draft {} was changed by somebody else", table, file.draft.name);
    }
    if (!file.model.empty()) disk.copy_access(join_path(table, file.model), drafts.back());
  }
  if (changes.must_sync) disk.sync(drafts);
}

/// Makes the new files' folders. Returns those within the table that this commit alone has made, from the top down.
std::set<std::string> make_partition_folders(const std::string& table, const Changes& changes, MadeFolders& made) {
  std::set<std::string> known;
  std::set<std::string> fresh;
  for (const Changes::Addition& file : changes.added) {
    for (size_t slash = file.path.find('/'); slash != std::string::npos; slash = file.path.find('/', slash + 1)) {
      const std::string folder = file.path.substr(0, slash);
      const std::string parent(parent_folder(folder));
      if (!known.insert(folder).second) continue;
      if (made.make(join_path(table, folder)) && (parent.empty() || fresh.contains(parent))) fresh.insert(folder);
    }
  }
  return fresh;
}

void remove_emptied_folders(Disk& disk, const std::string& table, const Changes& changes) {
  for (const std::string& path : changes.removed) {
    std::string_view folder = parent_folder(path);
    while (!folder.empty() && disk.remove_folder(join_path(table, folder))) folder = parent_folder(folder);
  }
}

}  // namespace

MadeFolders::~MadeFolders() {
  for (const std::string& folder : std::views::reverse(made_)) try_to([&] { disk_.remove_folder(folder); });
}

bool MadeFolders::make(const std::string& folder) {
  if (disk_.make_folder(folder)) {
    made_.push_back(folder);
    return true;
  }
  if (disk_.kind(folder) != Disk::Kind::kFolder) {
    fail(ErrorCode::kIo, "cannot create the folder {}: a file is in the way", folder);
  }
  return false;
}

void MadeFolders::make_with_parents(const std::string& folder) {
  if (folder.empty() || disk_.kind(folder) == Disk::Kind::kFolder) return;
  make_with_parents(std::string(parent_folder(folder)));
  make(folder);
}

bool has_unfinished_commit(const Disk& disk, const std::string& table) {
  return disk.kind(join_path(table, kUndoFolder)) != Disk::Kind::kAbsent;
}

void undo_unfinished_commit(Disk& disk, const std::string& table) {
  if (!has_unfinished_commit(disk, table)) return;
  Journal journal(disk, table);
  journal.load();
  journal.undo();
  if (has_unfinished_commit(disk, table)) {
    fail(ErrorCode::kIo, "cannot remove {}, which an earlier write left", join_path(table, kUndoFolder));
  }
}

void commit_on_disk(Disk& disk, const std::string& table, const Changes& changes) {
  // A stop is heeded only between steps, since the undoing must not be cut off too.
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the scope below replaces the current one.
  const std::shared_ptr<Resources> query = Resources::current();
  const ResourceScope unstoppable(std::make_shared<Resources>());
  prepare_drafts(disk, table, changes);
  MadeFolders made(disk);
  const std::set<std::string> fresh_folders = make_partition_folders(table, changes, made);

  Journal journal(disk, table);
  try {
    journal.begin(steps_of(changes), changes.must_sync);
    for (const Changes::Addition& file : changes.added) {
      query->check_cancelled();
      const std::string draft = join_path(table, file.draft.name);
      if (fresh_folders.contains(std::string(parent_folder(file.path)))) {
        disk.rename(draft, join_path(table, file.path));  // Spares thousands of partitions the search for links.
      } else {
        journal.put(draft, file.path);
      }
    }
    for (const std::string& path : changes.removed) disk.remove(join_path(table, path));
    if (changes.must_sync) journal.sync_folders();
    query->check_cancelled();
    journal.end(changes.must_sync);
  } catch (...) {
    try_to([&] { journal.undo(); });  // If this fails too, the journal stays for the next writer.
    throw;
  }
  made.keep();
  try_to([&] { remove_emptied_folders(disk, table, changes); });
}

}  // namespace tailrace
