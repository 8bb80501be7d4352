#pragma once

#include "definition.h"
#include "run_record.h"

namespace spillway::workflow {

// The engine repeats the transition of whatever is on record as OK or ERROR. This takes off the
// record what deserves another try: every error, unless the run was cut short while it went on
// from that error; and the decisions that came after such an error, or led only to a kill node.
void ForgetFailures(const Definition& definition, RunRecord& run);

}  // namespace spillway::workflow
