// What follows "spillway workflow".
#pragma once

namespace spillway::workflow {

int CheckMain(int argc, char** argv);
int RunMain(int argc, char** argv);
int ResumeMain(int argc, char** argv);

}  // namespace spillway::workflow
