// The spillway-server program, to which spillway hands `serve`.
#include <array>

#include "common/command_menu.h"
#include "server/serve_command.h"

int main(int argc, char** argv) {
  constexpr auto kCommands =
      std::to_array<spillway::jobs::BundledJob>({{"serve", "", spillway::server::ServeMain}});
  return spillway::tools::Dispatch("spillway", kCommands, argc, argv);
}
