#pragma once

#include <array>

namespace spillway::history {

// What makes each version of the history's format from the one before. A step that has been
// released never changes. The columns are the fields in entry.h.
inline constexpr std::array<const char*, 1> kMigrations = {R"(
CREATE TABLE entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER, kind TEXT, name TEXT, uid INTEGER,
  user TEXT, queue TEXT, priority INTEGER, view_acl TEXT, kill_acl TEXT, command BLOB,
  directory TEXT, source TEXT, cores INTEGER, memory_bytes INTEGER, state TEXT, is_held BOOLEAN,
  attempts INTEGER, submitted INTEGER, started INTEGER, ended INTEGER, exit_code INTEGER,
  message TEXT, input_bytes INTEGER);
CREATE INDEX entries_by_parent ON entries (parent);
CREATE INDEX entries_by_name ON entries (name);
CREATE INDEX entries_by_state ON entries (state);
CREATE INDEX entries_by_end ON entries (ended) WHERE parent = 0;

CREATE TABLE details (
  id INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, token TEXT UNIQUE, definition TEXT,
  settings BLOB, counters BLOB, environment BLOB, umask INTEGER);

CREATE TABLE nodes (
  position INTEGER PRIMARY KEY, workflow INTEGER REFERENCES entries ON DELETE CASCADE,
  name TEXT, type TEXT, successors BLOB, on_error TEXT, state TEXT, transition TEXT,
  error_code TEXT, error_message TEXT, retries INTEGER, job INTEGER, data BLOB, started INTEGER,
  ended INTEGER, UNIQUE (workflow, name));

CREATE TABLE schedules (name TEXT PRIMARY KEY, handled_until INTEGER, last_run INTEGER);
CREATE TABLE draining_queues (name TEXT PRIMARY KEY);
CREATE TABLE http_tokens (digest TEXT UNIQUE, uid INTEGER);
)"};

}  // namespace spillway::history
