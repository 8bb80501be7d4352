// For tests of the commands that keep a history.
#pragma once

#include <chrono>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>

#include <nlohmann/json.hpp>

#include "program_test.h"

namespace spillway::test {

// Whether it came true, within a time that only a fault would pass.
inline bool Eventually(const std::function<bool()>& is_true) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  while (!is_true()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

// Each test has a SPILLWAY_HOME of its own, apart from its files.
class HomeTest : public ProgramTest {
 protected:
  HomeTest() {
    setenv("SPILLWAY_HOME", home_.path().c_str(), 1);
    // LeakSanitizer waits for a child of its own, which it cannot where SIGCHLD is ignored.
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
  }
  ~HomeTest() override { unsetenv("SPILLWAY_HOME"); }

  nlohmann::json JsonOf(const std::string& command) const {
    return nlohmann::json::parse(Output(command + " --json"));
  }
  nlohmann::json StatusOf(const std::string& id_or_name) const {
    return JsonOf("spillway status " + id_or_name);
  }
  bool Appears(const std::string& name) const {
    return Eventually([&] { return std::filesystem::exists(files_ / name); });
  }

  ScratchDirectory home_;
};

}  // namespace spillway::test
