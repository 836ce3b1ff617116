// A worker that misbehaves on request.

#include "core/support/worker.h"

#include <csignal>
#include <cstdio>
#include <unistd.h>

int main() {
    return leeway::serveRequests([](std::string_view request, const leeway::Control& control) {
        std::puts("chatter that is not the answer");
        control.report("working", 0.5);
        if (request == "crash")
            std::raise(SIGKILL);
        while (request == "hang")
            pause();
        return std::string(request);
    });
}
