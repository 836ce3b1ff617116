#pragma once

#include "tests/testing.h"

#include <cstdlib>

namespace leeway::testing {

/// While it lives, programs that are started find the test double in place of NVIDIA's driver.
class DriverDouble {
public:
    /// `trouble` is what the double should act out: see double/double_device.h.
    /// With a `sensor`, they find NVML's double too: see double/double_nvml.cpp.
    explicit DriverDouble(const char* trouble = "", const std::string& sensor = "") {
        if (const char* path = std::getenv("LD_LIBRARY_PATH"))
            m_libraryPath = path;
        const std::string folders = sensor.empty() ? LEEWAY_DRIVER_DOUBLE_FOLDER
                                                   : LEEWAY_DRIVER_DOUBLE_FOLDER ":" LEEWAY_DRIVER_DOUBLE_FOLDER
                                                                                 "/nvml";
        setenv("LEEWAY_DOUBLE_SENSOR", sensor.c_str(), 1);
        setenv("LD_LIBRARY_PATH", (folders + (m_libraryPath.empty() ? "" : ":" + m_libraryPath)).c_str(), 1);
        setenv("LEEWAY_DOUBLE_TROUBLE", trouble, 1);
        setenv("LEEWAY_LOCK_DIR", m_folder.path().c_str(), 1);
        setenv("LEEWAY_DOUBLE_LOG", logFile().c_str(), 1);
    }
    DriverDouble(const DriverDouble&) = delete;
    DriverDouble& operator=(const DriverDouble&) = delete;
    ~DriverDouble() {
        setenv("LD_LIBRARY_PATH", m_libraryPath.c_str(), 1);
        unsetenv("LEEWAY_LOCK_DIR");
        EXPECT_THAT(log(), ::testing::Not(::testing::HasSubstr("misuse")));
    }

    /// A line for each start of CUDA, each graph that was run (its first kernel), and each misuse of the API.
    [[nodiscard]] std::string log() const { return readFile(logFile()).value_or(""); }

private:
    [[nodiscard]] std::filesystem::path logFile() const { return m_folder.path() / "log"; }

    ScratchFolder m_folder = must(ScratchFolder::create());
    std::string m_libraryPath;
};

} // namespace leeway::testing
