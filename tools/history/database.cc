#include "database.h"

#include <sqlite3.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <spillway/error.h>

namespace spillway::history {
namespace {

// SQLite's own handler soon sleeps a tenth of a second at a time. This gives up after minutes.
int WaitWhileBusy(void*, int tries) {
  usleep(tries < 100 ? 200 : 2000);
  return tries < 100'000 ? 1 : 0;
}

Database::Json ColumnValue(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return nullptr;
  if (type == SQLITE_INTEGER) {
    const std::int64_t number = sqlite3_column_int64(statement, column);
    const char* const declared = sqlite3_column_decltype(statement, column);
    if (declared != nullptr && std::string_view(declared) == "BOOLEAN") return number != 0;
    return number;
  }
  const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  std::string bytes(data, data + sqlite3_column_bytes(statement, column));
  if (type == SQLITE_BLOB) return Database::Json::from_msgpack(bytes);
  return bytes;
}

}  // namespace

Database::Database(const std::filesystem::path& path, std::span<const char* const> migrations)
    : path_(path), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int result = sqlite3_open(path.c_str(), &connection);
  connection_.reset(connection);
  Check(result);
  sqlite3_busy_handler(connection, WaitWhileBusy, nullptr);
  Execute("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  Migrate(migrations);
}

void Database::Migrate(std::span<const char* const> migrations) {
  const auto version = [&] {
    const auto found = Run("PRAGMA user_version", {}).at(0).at("user_version").get<std::size_t>();
    if (found <= migrations.size()) return found;
    throw Error(ErrorCode::kBadInput,
                fmt::format("{} is from a later Spillway: its format is {}, and this one knows {}",
                            path_, found, migrations.size()));
  };
  if (version() == migrations.size()) return;
  // This alone does not wait its turn by the busy handler.
  const char* const use_log = "PRAGMA journal_mode = WAL";
  for (int tries = 0;
       sqlite3_exec(connection_.get(), use_log, nullptr, nullptr, nullptr) == SQLITE_BUSY &&
       WaitWhileBusy(nullptr, tries) != 0;) {
    ++tries;
  }
  Transact([&] {
    for (const char* const migration : migrations.subspan(version())) Execute(migration);
    Execute(fmt::format("PRAGMA user_version = {}", migrations.size()));
  });
}

void Database::Scan(const std::string& sql, const Json& values,
                    const std::function<bool(Json&)>& take) {
  auto prepared = statements_.find(sql);
  if (prepared == statements_.end()) {
    sqlite3_stmt* made = nullptr;
    Check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &made, nullptr));
    prepared = statements_.emplace(sql, Statement(made, sqlite3_finalize)).first;
  }
  sqlite3_stmt* const statement = prepared->second.get();
  const Statement reset_afterwards(statement, sqlite3_reset);
  for (int index = 1; index <= sqlite3_bind_parameter_count(statement); ++index) {
    Bind(statement, index,
         values.is_array() ? values.at(static_cast<std::size_t>(index - 1))
                           : values.at(sqlite3_bind_parameter_name(statement, index) + 1));
  }
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    Json row = Json::object();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      row[sqlite3_column_name(statement, column)] = ColumnValue(statement, column);
    }
    if (!take(row)) return;
  }
  if (result != SQLITE_DONE) Check(result);
}

std::vector<Database::Json> Database::Run(const std::string& sql, const Json& values) {
  std::vector<Json> rows;
  Scan(sql, values, [&](Json& row) {
    rows.push_back(std::move(row));
    return true;
  });
  return rows;
}

void Database::Transact(const std::function<void()>& changes) {
  if (sqlite3_get_autocommit(connection_.get()) == 0) return changes();
  Execute("BEGIN IMMEDIATE");
  try {
    changes();
    Execute("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::Execute(const std::string& script) {
  Check(sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

void Database::Bind(sqlite3_stmt* statement, int index, const Json& value) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    Check(sqlite3_bind_text64(statement, index, text.data(), text.size(), SQLITE_TRANSIENT,
                              SQLITE_UTF8));
  } else if (value.is_structured()) {
    const std::vector<std::uint8_t> bytes = Json::to_msgpack(value);
    Check(sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_TRANSIENT));
  } else if (value.is_boolean()) {
    Check(sqlite3_bind_int(statement, index, value.get<bool>() ? 1 : 0));
  } else {
    Check(sqlite3_bind_int64(statement, index, value.get<std::int64_t>()));
  }
}

void Database::Check(int result) const {
  if (result == SQLITE_OK) return;
  const bool is_damaged = result == SQLITE_CORRUPT || result == SQLITE_NOTADB;
  throw Error(ErrorCode::kIo,
              fmt::format("using {}: {}{}", path_, sqlite3_errmsg(connection_.get()),
                          is_damaged ? "; move it aside to start an empty history" : ""));
}

}  // namespace spillway::history
