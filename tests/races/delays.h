#pragma once

namespace spillway::test {

// Plants a race: 32-bit stores, such as those that hand a ring's region over, order nothing.
void RelaxAtomicStores();

}  // namespace spillway::test
