#include "tokens.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

#include <array>
#include <vector>

#include <fmt/format.h>

#include "history/entry_json.h"

namespace spillway::server {
namespace {

constexpr int kMaxTokensPerUser = 100;

const unsigned char* Unsigned(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string TokenDigest(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(Unsigned(token), token.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string PasswordIn(std::string_view base64) {
  std::vector<unsigned char> bytes(base64.size() + 1);
  if (EVP_DecodeBlock(bytes.data(), Unsigned(base64), static_cast<int>(base64.size())) < 0)
    return {};
  const std::string pair = reinterpret_cast<const char*>(bytes.data());
  return pair.substr(pair.find(':') + 1);
}

}  // namespace

std::string IssueToken(history::Store& store, uid_t uid) {
  std::string token = history::RandomToken();
  store.database().Transact([&] {
    store.database().Run("INSERT INTO http_tokens VALUES (?, ?)", {TokenDigest(token), uid});
    store.database().Run(
        "DELETE FROM http_tokens WHERE rowid IN "
        "(SELECT rowid FROM http_tokens WHERE uid = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        {uid, kMaxTokensPerUser});
  });
  return token;
}

void RevokeTokens(history::Store& store, uid_t uid) {
  store.database().Run("DELETE FROM http_tokens WHERE uid = ?", {uid});
}

std::optional<uid_t> BearerOf(history::Store& store, std::string_view authorization) {
  const std::string scheme(authorization.substr(0, authorization.find(' ')));
  const std::string_view credentials = authorization.substr(authorization.rfind(' ') + 1);
  std::string token;
  if (strcasecmp(scheme.c_str(), "Bearer") == 0) token = credentials;
  if (strcasecmp(scheme.c_str(), "Basic") == 0) token = PasswordIn(credentials);
  const auto rows =
      store.database().Run("SELECT uid FROM http_tokens WHERE digest = ?", {TokenDigest(token)});
  return rows.empty() ? std::nullopt : std::optional(rows.front().at("uid").get<uid_t>());
}

}  // namespace spillway::server
