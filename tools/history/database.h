#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace spillway::history {

// An SQLite file in WAL mode, whose commits are durable. Use from one thread at a time.
class Database {
 public:
  using Json = nlohmann::json;

  // The schema's version is the number of `migrations` that a file has been through. It goes
  // through the rest in one transaction, and one from a later release is refused untouched.
  Database(const std::filesystem::path& path, std::span<const char* const> migrations);

  // `values` is an array for ? or an object for :name. Lists and maps are stored as MessagePack.
  // Each row is an object. Returning false from `take` stops the statement.
  void Scan(const std::string& sql, const Json& values, const std::function<bool(Json&)>& take);
  std::vector<Json> Run(const std::string& sql, const Json& values);

  // Other writers wait. If `changes` throws, none of them is made. Calls may nest.
  void Transact(const std::function<void()>& changes);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void Migrate(std::span<const char* const> migrations);
  void Execute(const std::string& script);
  void Bind(sqlite3_stmt* statement, int index, const Json& value);
  void Check(int result) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, Statement> statements_;
};

}  // namespace spillway::history
