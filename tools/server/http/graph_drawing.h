#pragma once

#include "history/service.h"
#include "program/page/markup.h"

namespace spillway::server {

// A workflow's nodes from top to bottom, in SVG, coloured by their states and linked to their jobs.
detail::page::Markup DrawGraph(const history::Status& workflow);

}  // namespace spillway::server
