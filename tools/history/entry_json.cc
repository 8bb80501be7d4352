#include "entry_json.h"

namespace spillway::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Allowance, memory_bytes, cores, most_cores)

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
SPILLWAY_DEFINE_JSON(Submission, entry, settings, surroundings, token, width)
SPILLWAY_DEFINE_JSON(Outline, name, source, definition, settings, nodes)

void to_json(Json& to, const Status& from) {
  to = Json::array({from.entry, from.details, from.nodes, from.waits_for, from.allowance,
                    detail::PackJobNews(from.news)});
}

void from_json(const Json& from, Status& to) {
  to = {
      from.at(0), from.at(1),
      from.at(2), from.at(3),
      from.at(4), detail::UnpackJobNews(from.at(5).get<std::string>()).value_or(detail::JobNews())};
}

std::string JsonText(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace spillway::history
