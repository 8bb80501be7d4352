#pragma once

namespace spillway::tune {

int TuneMain(int argc, char** argv);

}  // namespace spillway::tune
