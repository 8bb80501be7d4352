#pragma once

namespace spillway::server {

int ServeMain(int argc, char** argv);

}  // namespace spillway::server
