// The commands that need a running server.
#pragma once

namespace spillway::server {

int SubmitMain(int argc, char** argv);
int QueuesMain(int argc, char** argv);
int TokenMain(int argc, char** argv);

// For the server's own use, as the user whose workflow it is: reads Oozie's properties as
// MessagePack, and prints the outline as JSON.
inline constexpr const char* kOutlineCommand = "outline";
int OutlineMain(int argc, char** argv);

}  // namespace spillway::server
