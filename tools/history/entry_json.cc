#include "entry_json.h"

namespace spillway::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Allowance, memory_bytes, cores, most_cores)

void to_json(nlohmann::json& to, const JobNews& news) { to = PackJobNews(news); }
void from_json(const nlohmann::json& from, JobNews& news) {
  news = UnpackJobNews(from.get<std::string>()).value_or(JobNews());
}

}  // namespace spillway::detail

namespace spillway::history {

SPILLWAY_DEFINE_JSON(Entry, id, parent, kind, name, uid, user, queue, priority, view_acl, kill_acl,
                     command, directory, source, cores, memory_bytes, state, is_held, attempts,
                     submitted, started, ended, exit_code, message, input_bytes)
SPILLWAY_DEFINE_JSON(Details, definition, settings, counters)
SPILLWAY_DEFINE_JSON(Surroundings, environment, umask)
SPILLWAY_DEFINE_JSON(Node, name, type, successors, on_error, state, transition, error_code,
                     error_message, retries, job, data, started, ended)
SPILLWAY_DEFINE_JSON(Filter, ids, states, kinds, parents, names, users, queues, sources, offset,
                     limit)
SPILLWAY_DEFINE_JSON(Status, entry, details, nodes, waits_for, allowance, news)
SPILLWAY_DEFINE_JSON(Submission, entry, settings, surroundings, token, width)
SPILLWAY_DEFINE_JSON(Outline, name, source, definition, settings, nodes)

std::string JsonText(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace spillway::history
