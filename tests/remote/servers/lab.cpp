#include "tests/remote/servers/lab.h"

#include "tests/testing.h"

#include <arpa/inet.h>
#include <csignal>
#include <fstream>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>

namespace leeway::testing {

namespace fs = std::filesystem;

namespace {

std::vector<int> childrenOf(int process) {
    std::vector<int> children;
    std::error_code ignored;
    for (fs::directory_iterator entry("/proc", ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
        const std::string name = entry->path().filename();
        std::string line;
        if (std::isdigit(name.front()) == 0 || !std::getline(std::ifstream(entry->path() / "stat"), line))
            continue;
        char state = 0;
        int parent = 0;
        if (std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent && parent == process)
            children.push_back(std::stoi(name));
    }
    return children;
}

} // namespace

void await(const std::string& what, const std::function<bool()>& condition) {
    for (const Stopwatch clock; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(50)))
        if (clock.elapsed() > Seconds(120))
            throw std::runtime_error("gave up waiting for " + what);
}

std::size_t countOf(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size()))
        ++count;
    return count;
}

ReservedPort::ReservedPort() : m_socket(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int yes = 1;
    if (bind(m_socket, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        setsockopt(m_socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        getsockname(m_socket, reinterpret_cast<sockaddr*>(&address), &size) != 0)
        throw std::runtime_error("cannot reserve a port");
    m_number = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() {
    close(m_socket);
}

Lab::Lab() : m_folder(must(ScratchFolder::create())) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fs::create_directories(folder() / "card/locks");
    fs::copy_file(LEEWAY_DRIVER_DOUBLE, folder() / "card/libcuda.so.1");
    must(writeFile(folder() / "card/log", ""));
    for (const char* part : {".", "card", "card/libcuda.so.1"})
        fs::permissions(folder() / part, static_cast<fs::perms>(0755));
    fs::permissions(folder() / "card/log", static_cast<fs::perms>(0666));
    fs::permissions(folder() / "card/locks", fs::perms::all | fs::perms::sticky_bit);
}

Lab::~Lab() {
    m_servers.clear();
    for (std::vector<int> left; !(left = childrenOf(getpid())).empty();)
        for (const int process : left) {
            kill(process, SIGKILL);
            waitpid(process, nullptr, 0);
        }
    for (const auto& [name, value] : m_variablesBefore)
        value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

fs::path Lab::unpacked(const fs::path& relative) {
    const char* data = std::getenv("XDG_DATA_HOME");
    const char* home = std::getenv("HOME");
    fs::path path =
        (data && *data ? data : fs::path(home ? home : "") / ".local/share") / "leeway/test-servers" / relative;
    if (!exists(path))
        throw std::runtime_error(path.string() + " is missing: run scripts/setup --test");
    return path;
}

fs::path Lab::libraries() {
    return "usr/lib/" LEEWAY_ARCHITECTURE;
}

void Lab::setVariable(const std::string& name, const char* value) {
    const char* before = std::getenv(name.c_str());
    m_variablesBefore.try_emplace(name, before ? std::optional<std::string>(before) : std::nullopt);
    value ? setenv(name.c_str(), value, 1) : unsetenv(name.c_str());
}

void Lab::prependTo(const std::string& variable, const fs::path& folder) {
    const char* before = std::getenv(variable.c_str());
    setVariable(variable, (folder.string() + (before && *before ? std::string(":") + before : "")).c_str());
}

int Lab::start(const fs::path& log, const Command& command, std::optional<int> user) {
    Command words{"sh", "-c", R"(echo $$; exec "$@" >"$0" 2>&1)", log, "setpriv", "--pdeathsig=KILL"};
    if (user)
        words.insert(words.end(),
                     {"--reuid=" + std::to_string(*user), "--regid=" + std::to_string(*user), "--clear-groups"});
    words.insert(words.end(), command.begin(), command.end());
    ChildProcess& server = m_servers.emplace_back(must(ChildProcess::start(words, folder())));
    std::string number;
    while (!number.ends_with('\n') && server.receive(number)) {
    }
    return std::stoi(number);
}

void Lab::killBelow(int process) {
    const auto programOf = [](int number) {
        std::string name;
        std::getline(std::ifstream("/proc/" + std::to_string(number) + "/comm"), name);
        return name;
    };
    for (const int child : childrenOf(process))
        if (programOf(child) == programOf(process)) {
            killBelow(child);
            kill(child, SIGKILL);
        }
}

std::map<std::string, std::string> Lab::cardVariables() const {
    return {{"LD_LIBRARY_PATH", folder() / "card"},
            {"LEEWAY_DOUBLE_LOG", folder() / "card/log"},
            {"LEEWAY_LOCK_DIR", folder() / "card/locks"}};
}

std::string Lab::cardLog() const {
    return must(readFile(folder() / "card/log"));
}

std::shared_ptr<void> Lab::holdCard() const {
    std::FILE* file = std::fopen(fs::directory_iterator(folder() / "card/locks")->path().c_str(), "re");
    await("the card to be free", [&] { return flock(fileno(file), LOCK_EX | LOCK_NB) == 0; });
    return {file, [](std::FILE* held) { std::fclose(held); }};
}

} // namespace leeway::testing
