// What HTTP clients prove themselves by. Only digests are stored, so the history gives none away.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "history/store.h"

namespace spillway::server {

// A user's oldest stops working when there are more than a hundred.
std::string IssueToken(history::Store& store, uid_t uid);
void RevokeTokens(history::Store& store, uid_t uid);
// `authorization` is the header: a bearer's token, or a password with any name.
std::optional<uid_t> BearerOf(history::Store& store, std::string_view authorization);

}  // namespace spillway::server
