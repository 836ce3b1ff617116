#include "core/ptx/parser.h"

#include "core/ptx/operand_parser.h"

#include <algorithm>
#include <bit>
#include <climits>

namespace leeway::ptx {
namespace {

using Kind = Operand::Kind;

constexpr std::size_t maxNesting = 64;
constexpr std::uint64_t maxVariableBytes = std::uint64_t{1} << 40;

/// Drops comments, and makes each run of white space one space.
std::string onOneLine(std::string_view text) {
    std::string line;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text.substr(i, 2) == "//")
            i = std::min(text.find('\n', i), text.size()) - 1;
        else if (static_cast<unsigned char>(text[i]) > ' ')
            line += text[i];
        else if (!line.ends_with(' '))
            line += ' ';
    }
    return line;
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_lexer(text) {}

    Module parseModule() {
        if (m_lexer.peek().text != ".version")
            m_lexer.expected("'.version', with which PTX begins");
        while (m_lexer.peek().kind != Token::Kind::End)
            parseTopLevel();
        return std::move(m_module);
    }

private:
    [[noreturn]] static void fail(const Token& at, std::string message) { throw SyntaxError{at, std::move(message)}; }
    Function& function() { return m_module.functions[*m_function]; }
    int smallInteger(std::string_view what) { return static_cast<int>(m_lexer.expectInteger(what, INT_MAX)); }

    void skipPast(std::string_view text) {
        while (m_lexer.peek().kind != Token::Kind::End && m_lexer.peek().text != text)
            m_lexer.take();
        m_lexer.expect(text);
    }

    void parseTopLevel() {
        if (m_lexer.accept(".version")) {
            m_lexer.expect(Token::Kind::Number, "a version");
        } else if (m_lexer.accept(".target")) {
            do
                m_lexer.expect(Token::Kind::Word, "a target");
            while (m_lexer.accept(","));
        } else if (m_lexer.accept(".address_size")) {
            const Token size = m_lexer.peek();
            if (smallInteger("an address size") != 64)
                fail(size, "only PTX with 64-bit addresses is supported");
        } else if (m_lexer.accept(".file")) {
            parseFile();
        } else if (m_lexer.accept(".section")) {
            skipPast("}");
        } else if (m_lexer.accept(".pragma") || m_lexer.accept(".alias")) {
            skipPast(";");
        } else {
            parseDeclaration();
        }
    }

    void parseFile() {
        const int number = smallInteger("a file's number");
        m_module.files[number] = m_lexer.expectString("a file's name");
        while (m_lexer.accept(","))
            m_lexer.expectInteger("a time or a size");
    }

    void parseDeclaration() {
        const bool isExtern = m_lexer.accept(".extern");
        for (const char* linkage : {".visible", ".weak", ".common"})
            m_lexer.accept(linkage);
        if (!m_function && (m_lexer.peek().text == ".entry" || m_lexer.peek().text == ".func"))
            return parseFunction();
        parseVariables(isExtern, true);
        m_lexer.expect(";");
    }

    /// Everything between the state space and the name. Gives the size of one element.
    std::uint64_t parseAttributes(Variable& variable) {
        std::optional<Type> type;
        std::uint64_t width = 1;
        bool isPointer = false;
        while (m_lexer.peek().kind == Token::Kind::Directive) {
            const Token token = m_lexer.take();
            const std::string_view word = token.text.substr(1);
            if (word == "align") {
                const auto align = static_cast<std::uint32_t>(m_lexer.expectInteger("an alignment", 1U << 20));
                if (!std::has_single_bit(align))
                    fail(token, "an alignment must be a power of two");
                if (!isPointer)
                    variable.alignBytes = align;
            } else if (word == "v2" || word == "v4") {
                width = word == "v2" ? 2 : 4;
            } else if (word == "attribute") {
                skipPast(")");
            } else if (word == "ptr") {
                isPointer = true;
            } else if (const auto named = typeNamed(word)) {
                type = named;
            } else if (!isPointer || !spaceNamed(word)) {
                fail(token, "'" + std::string(token.text) + "' is not a type that Leeway knows");
            }
        }
        if (!type)
            m_lexer.expected("a type");
        variable.type = *type;
        variable.isArray = width > 1;
        const std::uint64_t bytes = width * std::max(1, bitsOf(*type) / 8);
        variable.alignBytes = std::max(variable.alignBytes, static_cast<std::uint32_t>(bytes));
        return bytes;
    }

    /// One declaration, or with `allowsList` several that share a type. Gives the last name.
    Token parseVariables(bool isExtern, bool allowsList) {
        const Token first = m_lexer.peek();
        const bool isRegister = m_function && first.text == ".reg";
        const auto space = first.kind == Token::Kind::Directive ? spaceNamed(first.text.substr(1)) : std::nullopt;
        if (!isRegister && !space)
            m_lexer.expected("a declaration");
        m_lexer.take();
        Variable common{.space = space.value_or(Space::Generic), .isExtern = isExtern, .function = m_function};
        common.sizeBytes = parseAttributes(common);
        if (isRegister && common.isArray)
            fail(first, "vector registers are not supported");
        for (;;) {
            const Token name = m_lexer.expect(Token::Kind::Word, "a name");
            if (isRegister)
                parseRegisters(name, common.type);
            else
                parseVariable(name, common);
            if (!allowsList || !m_lexer.accept(","))
                return name;
        }
    }

    void parseRegisters(const Token& name, Type type) {
        std::optional<std::uint64_t> count;
        if (m_lexer.accept("<")) {
            count = m_lexer.expectInteger("a count of registers");
            m_lexer.expect(">");
        }
        m_scopes.declareRegisters(name, type, count);
    }

    void parseVariable(const Token& name, Variable variable) {
        variable.name = name.text;
        variable.line = name.line;
        while (m_lexer.accept("[")) {
            variable.isArray = true;
            const std::uint64_t most = maxVariableBytes / std::max<std::uint64_t>(variable.sizeBytes, 1);
            variable.sizeBytes *= m_lexer.peek().text == "]" ? 0 : m_lexer.expectInteger("an array's size", most);
            m_lexer.expect("]");
        }
        const auto index = static_cast<std::uint32_t>(m_module.variables.size());
        m_scopes.declare(name, {.kind = Kind::Variable, .index = index});
        if (m_lexer.accept("=")) {
            parseInitialiser(variable.initialiser, 0);
            const std::uint64_t bytes = variable.initialiser.size() * std::max(1, bitsOf(variable.type) / 8);
            if (variable.sizeBytes == 0)
                variable.sizeBytes = bytes;
            if (bytes > variable.sizeBytes)
                fail(name, "'" + variable.name + "' has more initial values than elements");
        }
        m_module.variables.push_back(std::move(variable));
    }

    void parseInitialiser(std::vector<Operand>& values, std::size_t depth) {
        if (depth > maxNesting)
            fail(m_lexer.peek(), "these braces are nested too deeply");
        if (m_lexer.accept("{")) {
            do
                parseInitialiser(values, depth + 1);
            while (m_lexer.accept(","));
            m_lexer.expect("}");
        } else if (m_lexer.peek().kind == Token::Kind::Word) {
            values.push_back(parseInitialAddress());
        } else {
            values.push_back(parseNumber(m_lexer));
            if (m_lexer.accept("(")) {
                // `0xFF00(name)` is one byte of an address.
                values.back().elements.push_back(parseInitialAddress());
                m_lexer.expect(")");
            }
        }
    }

    Operand parseInitialAddress() {
        const bool generic = m_lexer.accept("generic");
        if (generic)
            m_lexer.expect("(");
        const Token name = m_lexer.expect(Token::Kind::Word, "a name");
        auto operand = m_scopes.find(name.text, nullptr);
        if (!operand || operand->kind == Kind::Register)
            fail(name, "'" + std::string(name.text) + "' is not declared");
        if (generic)
            m_lexer.expect(")");
        operand->generic = generic;
        operand->value = parseOffset(m_lexer);
        return *operand;
    }

    void parseFunction() {
        Function declared{.isKernel = m_lexer.peek().text == ".entry", .line = m_lexer.take().line};
        m_function = static_cast<std::uint32_t>(m_module.functions.size());
        m_module.functions.push_back(std::move(declared));
        const std::size_t firstVariable = m_module.variables.size();
        m_origin.reset();
        m_scopes.open();
        function().results = parseParameters();
        const Token name = m_lexer.expect(Token::Kind::Word, "a function's name");
        function().name = name.text;
        function().parameters = parseParameters();
        parseFunctionDirectives();
        const std::uint32_t index = mergeWithEarlierDeclaration(name, firstVariable);
        m_scopes.declare(name, {.kind = Kind::Function, .index = index});
        function().isDefined = m_lexer.peek().text == "{";
        if (function().isDefined)
            parseBlock();
        else
            m_lexer.accept(";");
        m_scopes.close(function());
        m_scopes.declare(name, {.kind = Kind::Function, .index = index});
        m_function.reset();
    }

    /// A definition takes its declaration's index, which calls may already hold.
    std::uint32_t mergeWithEarlierDeclaration(const Token& name, std::size_t firstVariable) {
        const auto earlier = m_scopes.find(name.text, nullptr);
        if (!earlier || earlier->kind != Kind::Function)
            return *m_function;
        if (m_module.functions[earlier->index].isDefined)
            fail(name, "'" + std::string(name.text) + "' is defined already");
        for (std::size_t i = firstVariable; i < m_module.variables.size(); ++i)
            m_module.variables[i].function = earlier->index;
        m_module.functions[earlier->index] = std::move(m_module.functions.back());
        m_module.functions.pop_back();
        m_function = earlier->index;
        return earlier->index;
    }

    std::vector<Operand> parseParameters() {
        std::vector<Operand> parameters;
        if (!m_lexer.accept("(") || m_lexer.accept(")"))
            return parameters;
        do {
            if (m_lexer.peek().text != ".param" && (function().isKernel || m_lexer.peek().text != ".reg"))
                m_lexer.expected("'.param'");
            const Token name = parseVariables(false, false);
            const auto parameter = m_scopes.find(name.text, &function());
            if (!parameter)
                fail(name, "a parameter is one register, not several");
            parameters.push_back(*parameter);
        } while (m_lexer.accept(","));
        m_lexer.expect(")");
        return parameters;
    }

    void parseFunctionDirectives() {
        // clang-format off
        constexpr std::array<std::string_view, 12> known{
            ".maxntid", ".reqntid", ".maxnreg", ".minnctapersm", ".maxnctapersm", ".noreturn", ".explicitcluster",
            ".reqnctapercluster", ".maxclusterrank", ".blocksareclusters", ".abi_preserve", ".abi_preserve_control"};
        // clang-format on
        for (;;) {
            if (m_lexer.accept(".pragma")) {
                skipPast(";");
                continue;
            }
            if (std::ranges::count(known, m_lexer.peek().text) == 0)
                return;
            const std::string_view directive = m_lexer.take().text;
            std::array<std::uint32_t, 3> numbers{1, 1, 1};
            for (std::size_t i = 0; i < 3 && m_lexer.peek().kind == Token::Kind::Number; ++i) {
                numbers[i] = smallInteger("a count");
                m_lexer.accept(",");
            }
            if (directive == ".maxntid")
                function().maxThreads = std::uint64_t{numbers[0]} * numbers[1] * numbers[2];
            else if (directive == ".reqntid")
                function().requiredBlock = numbers;
            else if (directive == ".explicitcluster" || directive == ".reqnctapercluster")
                function().hasClusters = directive == ".explicitcluster" || numbers != std::array{1U, 1U, 1U};
        }
    }

    void parseBlock() {
        const Token open = m_lexer.expect("{");
        if (m_scopes.depth() > maxNesting)
            fail(open, "these braces are nested too deeply");
        m_scopes.open();
        while (!m_lexer.accept("}")) {
            if (m_lexer.peek().kind == Token::Kind::End)
                fail(open, "this '{' is never closed");
            parseStatement();
        }
        m_scopes.close(function());
    }

    void parseStatement() {
        if (m_lexer.accept(";"))
            return;
        if (m_lexer.peek().text == "{")
            parseBlock();
        else if (m_lexer.accept(".loc"))
            parseOrigin();
        else if (m_lexer.accept(".pragma"))
            skipPast(";");
        else if (m_lexer.peek().kind == Token::Kind::Directive)
            parseDeclaration();
        else
            parseInstructionOrLabel();
    }

    std::array<int, 3> parsePlace() {
        return {smallInteger("a file"), smallInteger("a line"), smallInteger("a column")};
    }

    void parseOrigin() {
        const auto place = parsePlace();
        Origin origin{place[0], place[1], place[2]};
        while (m_lexer.accept(",")) {
            if (m_lexer.accept("function_name")) {
                m_lexer.take();
                parseOffset(m_lexer);
                continue;
            }
            // A call is named by its place alone. The latest `.loc` for that place says where it was inlined in turn.
            m_lexer.expect("inlined_at");
            const auto call = parsePlace();
            const auto latest = m_latestOrigins.find(call);
            origin.inlinedAt = latest != m_latestOrigins.end() ? latest->second : add({call[0], call[1], call[2]});
        }
        m_origin = m_latestOrigins[place] = add(origin);
    }

    std::uint32_t add(const Origin& origin) {
        m_module.origins.push_back(origin);
        return static_cast<std::uint32_t>(m_module.origins.size() - 1);
    }

    void parseInstructionOrLabel() {
        const Token first = m_lexer.peek();
        Instruction instruction{.line = first.line, .origin = m_origin};
        OperandParser operands(m_lexer, m_scopes, function());
        if (m_lexer.accept("@")) {
            const Token guard = m_lexer.peek();
            instruction.guard = operands.parseTerm();
            if (instruction.guard->kind != Kind::Register ||
                function().registers[instruction.guard->index].type != Type::Pred)
                fail(guard, "'@' must be followed by a predicate register");
        }
        const Token opcode = m_lexer.expect(Token::Kind::Word, "an instruction");
        if (!instruction.guard && m_lexer.accept(":"))
            return parseLabel(opcode);
        instruction.opcode = opcode.text;
        while (m_lexer.peek().kind == Token::Kind::Directive)
            instruction.opcode += m_lexer.take().text;
        if (m_lexer.peek().text != ";")
            instruction.operands = operands.parseOperands();
        const Token end = m_lexer.expect(";");
        instruction.text = onOneLine({first.text.begin(), end.text.end()});
        checkBranch(opcode, instruction);
        function().instructions.push_back(std::move(instruction));
    }

    static void checkBranch(const Token& opcode, const Instruction& instruction) {
        const std::size_t wanted = instruction.mnemonic() == "bra" ? 1 : instruction.mnemonic() == "brx" ? 2 : 0;
        if (wanted && (instruction.operands.size() != wanted || instruction.operands.back().kind != Kind::Label))
            fail(opcode, "'" + instruction.opcode + "' needs a label to go to");
    }

    void parseLabel(const Token& name) {
        const std::uint32_t label = m_scopes.placeLabel(name, function());
        if (m_lexer.accept(".callprototype") || m_lexer.accept(".calltargets")) {
            skipPast(";");
        } else if (m_lexer.accept(".branchtargets")) {
            do {
                const std::uint32_t target =
                    m_scopes.useLabel(m_lexer.expect(Token::Kind::Word, "a label"), function());
                function().labels[label].targets.push_back(target);
            } while (m_lexer.accept(","));
            m_lexer.expect(";");
        }
    }

    Lexer m_lexer;
    Scopes m_scopes;
    Module m_module;
    std::optional<std::uint32_t> m_function;
    std::optional<std::uint32_t> m_origin;
    std::map<std::array<int, 3>, std::uint32_t> m_latestOrigins;
};

} // namespace

Result<Module> parse(std::string_view text, const std::string& fileName) {
    try {
        Module module = Parser(text).parseModule();
        module.fileName = fileName;
        return module;
    } catch (const SyntaxError& error) {
        return badInput({fileName, error.at.line, error.at.column}, error.message);
    }
}

} // namespace leeway::ptx
