// Each example is a whole program in the file of its name.
#pragma once

namespace spillway::jobs {

int FlowMain(int argc, char** argv);
int FlowSortMain(int argc, char** argv);
int FlowRegionsMain(int argc, char** argv);
int CleanLogMain(int argc, char** argv);
int ReduceJoinMain(int argc, char** argv);
int MapJoinMain(int argc, char** argv);
int SecondarySortMain(int argc, char** argv);
int TeraGenMain(int argc, char** argv);
int TeraSortMain(int argc, char** argv);
int TeraValidateMain(int argc, char** argv);

}  // namespace spillway::jobs
