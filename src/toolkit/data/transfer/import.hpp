#pragma once

#include <map>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "toolkit/data/transfer/import_survey.hpp"
#include "toolkit/data/transfer/job.hpp"
#include "toolkit/data/transfer/row_ids.hpp"
#include "toolkit/data/transfer/row_source.hpp"

namespace monotable::toolkit::data {

struct import_options {
  const table* home = nullptr;
  /// Null for DynamoDB JSON, which is written as it is.
  const entity_model* entity = nullptr;
  input_options input{};
  conventions spellings{};
  bool overwrites = false;
  /// Writes the good rows of a file that has bad ones.
  bool skips_bad_rows = false;
  known_rows rows_like_earlier = known_rows::unsaid;
  write_origin origin = write_origin::file;
  /// If it is set, a row of any other tenant is a bad one.
  std::optional<std::string> tenant{};
  /// It is shown each row or item during the check.
  import_survey* survey = nullptr;
};

/// Rows that were not imported: how many, and the first of them.
struct row_faults {
  std::size_t count = 0;
  std::vector<std::string> messages;

  void add(std::string_view place, const error& fault);
};

/// Reads a file to check all of it, again if its rows need ids, and then to write it.
class importer {
 public:
  importer(import_options options, job& work) : options_(std::move(options)), work_(work) {}

  /// Writes nothing. Throws only for a fault of the whole file.
  void check();
  /// Settles the ids of the rows that lack them. With no client, it takes the rows for new ones.
  void choose_ids(runtime* client);
  /// Writes the rows that passed. An existing item that is the same as its row is left as it is.
  /// Throws when stopped, or when the table fails; the counts then hold what was done.
  void write(runtime& client);
  /// Tries again the rows whose parents were missing, as those may have come later in the import.
  /// Returns whether it wrote any. On the last try, the rest become faults.
  bool write_waiting(runtime& client, bool is_last_try);
  /// The command for the first row that passed.
  std::optional<write_spec> first_write();

  /// Whether the file, once mended, gives its rows the same ids if the import is told to resume.
  [[nodiscard]] bool can_resume() const { return ids_.is_by_content(); }
  /// Whether an edited file would store its rows a second time.
  [[nodiscard]] bool edits_change_ids() const { return makes_ids_ && !can_resume(); }

  [[nodiscard]] const entity_model* entity() const { return options_.entity; }

  std::size_t rows = 0;
  std::size_t written = 0;
  std::size_t unchanged = 0;
  row_faults faults;
  std::vector<std::string> remarks;

 private:
  struct pending_row {
    std::size_t line;
    std::size_t bytes;
    write_spec write;
  };
  using row_list = std::vector<const pending_row*>;

  std::unique_ptr<row_source> open();
  void check_once();
  /// Throws if the file gives some rows their numbers and not others, which could then collide.
  void check_numbering(const value_record& row);
  /// The source's row, with the values that every row is given.
  [[nodiscard]] input_row read_row(row_source& source) const;
  [[nodiscard]] write_spec command_for(input_row row) const;
  [[nodiscard]] bool is_bad(const row_source& source) const;
  /// The next row that passed the check, or nothing at the end. `number` counts all rows so far.
  std::optional<pending_row> next_good_row(row_source& source, std::size_t& number);
  void write_some(runtime& client, const row_source& source, const std::vector<pending_row>& some);
  /// Returns the rows whose replies were lost, and that the table does not have.
  row_list write_once(runtime& client, const row_source& source, const row_list& some);
  /// Those of the rows that the table lacks, or holds otherwise.
  row_list rows_not_stored(runtime& client, const row_list& some);

  import_options options_;
  job& work_;
  bool makes_ids_ = false;
  /// For each field with a sequence, whether the first row has its number.
  std::map<const field_model*, bool> is_numbered_;
  /// Until `choose_ids` has run, this gives the stand-in ids that go into `earlier_seed_`.
  id_scheme ids_{id_scheme::basis::position_and_names, {}};
  /// What version 0.1 derived ids from: the values of the good rows, field by field.
  digest earlier_seed_;
  std::vector<std::size_t> bad_lines_;
  /// The rows whose parents were missing, each with that error.
  std::vector<std::pair<pending_row, error>> waiting_;
};

}  // namespace monotable::toolkit::data
